import { milliseconds, RATE_PERIODS, Refusal, type TenantConfig } from '@toolgate/contracts';
import { hashJson } from '@toolgate/digest';
import type { Store } from '@toolgate/store';
import { LRUCache } from 'lru-cache';
import { covers, type LimitedCall, shareOf } from './shares.ts';

export interface Rate {
  name: string;
  key: string;
  limit: number;
  per: string;
  windowMs: number;
}

export function ratesOf({ rateLimits }: TenantConfig, call: LimitedCall): Rate[] {
  return Object.entries(rateLimits)
    .filter(([, config]) => covers(config, call))
    .map(([name, { limit, per, by }]) => ({
      name,
      key: hashJson([call.caller.tenant, name, shareOf(by, call), per]),
      limit,
      per,
      windowMs: milliseconds(RATE_PERIODS[per as keyof typeof RATE_PERIODS] ?? per),
    }));
}

/** Counts the call in every window or in none, so that one who is over their own limit uses up nobody else's. */
const COUNT = `
  WITH locked AS (
    SELECT key, window_ms, ends_at > now() AND calls >= most AS is_full, ends_at
    FROM rate_windows JOIN unnest($1::text[], $2::int[], $3::float8[]) AS wanted (key, most, window_ms) USING (key)
    ORDER BY key FOR UPDATE OF rate_windows
  ), counted AS (
    UPDATE rate_windows AS stored SET
      calls = CASE WHEN locked.ends_at > now() THEN calls + 1 ELSE 1 END,
      ends_at = CASE WHEN locked.ends_at > now() THEN locked.ends_at ELSE now() + window_ms * interval '1 millisecond' END
    FROM locked
    WHERE stored.key = locked.key AND (SELECT count(*) FROM locked WHERE NOT is_full) = cardinality($1)
  )
  SELECT key, is_full AS "isFull", (extract(epoch FROM ends_at - now()) * 1000)::float8 AS "leftMs" FROM locked`;

/** A window opens with its first call. It is in the store, so a limit holds across replicas. */
export class RateLimits {
  /** Windows that are known to be full, so that a flood costs no queries. */
  private readonly full = new LRUCache<string, true>({ max: 100_000, ttl: 1, ttlResolution: 0 });

  constructor(private readonly store: Store) {}

  /** Counts one call, or refuses it with `rate_limited`. */
  async take(rates: Rate[]): Promise<void> {
    this.refuseIfFull(rates);
    const keys = rates.map(({ key }) => key);
    for (;;) {
      const { rows } = await this.store.pool.query<{ key: string; isFull: boolean; leftMs: number }>({
        name: 'count-call',
        text: COUNT,
        values: [keys, rates.map(({ limit }) => limit), rates.map(({ windowMs }) => windowMs)],
      });
      const full = rows
        .filter(({ isFull }) => isFull)
        .map(({ key, leftMs }) => ({ rate: rates[keys.indexOf(key)] as Rate, leftMs }));
      for (const { rate, leftMs } of full) this.full.set(nameOf(rate), true, { ttl: Math.max(Math.floor(leftMs), 1) });
      refuse(full);
      if (rows.length === keys.length) return;
      // Well in the past, since the column rounds, and a window that ended in a moment would forget its first call.
      await this.store.pool.query(
        `INSERT INTO rate_windows SELECT key, 0, now() - interval '1 second' FROM unnest($1::text[]) AS key ORDER BY key ON CONFLICT DO NOTHING`,
        [keys],
      );
    }
  }

  async forgetPastWindows(): Promise<void> {
    await this.store.prisma.$executeRaw`
      DELETE FROM rate_windows WHERE key IN (
        SELECT key FROM rate_windows WHERE ends_at < now() - interval '1 minute' FOR UPDATE SKIP LOCKED
      )`;
  }

  private refuseIfFull(rates: Rate[]): void {
    refuse(
      rates
        .map((rate) => ({ rate, leftMs: this.full.getRemainingTTL(nameOf(rate)) }))
        .filter(({ leftMs }) => leftMs > 0),
    );
  }
}

/** With the limit, so that raising it takes effect at once. */
const nameOf = ({ key, limit }: Rate): string => `${key} ${limit}`;

function refuse(full: { rate: Rate; leftMs: number }[]): void {
  const [longest] = full.toSorted((a, b) => b.leftMs - a.leftMs);
  if (!longest) return;
  const { name, limit, per } = longest.rate;
  const retryAfterSeconds = Math.max(Math.ceil(longest.leftMs / 1000), 1);
  throw new Refusal(
    'rate_limited',
    `The rate limit "${name}" allows ${limit} calls per ${per}, so nothing was run. Try again in ${retryAfterSeconds} s.`,
    { retryAfterSeconds },
  );
}
