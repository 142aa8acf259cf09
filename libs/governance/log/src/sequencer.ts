import type { EventBody, GatewayEvent } from '@toolgate/contracts';
import { Signals, WakeUps } from '@toolgate/jobs';
import type { OutboxItem } from '@toolgate/ledger';
import { binaryArray, type Row, type Store, type Transaction } from '@toolgate/store';
import type { LogHeads } from './log-heads.ts';

/** A transaction takes outbox rows until it has this much, so that it stays short. */
const BATCH_BYTES = 512 * 1024;
const BATCH_ROWS = 500;

export function eventId(logId: string, number: number): string {
  return `evt_${logId}_${number}`;
}

/** Gives stored events their ids. `last` is the number of the last one. */
export function numbered(
  { id, tenant }: Pick<Row.Log, 'id' | 'tenant'>,
  bodies: EventBody[],
  last: number,
): GatewayEvent[] {
  return bodies.map((body, at) => ({ id: eventId(id, last - bodies.length + at + 1), tenant, ...body }));
}

/** Runs in the transaction that gives the events their place, so that each is handed on exactly once. */
export type EventHandler = (transaction: Transaction, tenant: string, events: () => GatewayEvent[]) => Promise<void>;

/** Moves what has been committed to the outbox into its tenant's Merkle tree and event stream, in batches. */
export class Sequencer {
  /** By tenant, when its events have been added to. */
  readonly added: WakeUps;
  private readonly latest = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: Store,
    private readonly heads: LogHeads,
    private readonly handle: EventHandler,
    signals = new Signals(),
  ) {
    this.added = new WakeUps(signals, 'events');
  }

  /** One batch for each tenant that has something waiting, again and again until none has much. */
  async drain(): Promise<void> {
    for (let isBehind = true; isBehind;) {
      const { rows } = await this.store.pool.query<{ tenant: string }>({
        name: 'outbox-tenants',
        text: 'SELECT DISTINCT tenant FROM outbox',
      });
      // One tenant's damaged log must not hold up the others'.
      const steps = await Promise.allSettled(rows.map(({ tenant }) => this.step(tenant)));
      isBehind = steps.some((step) => step.status === 'fulfilled' && step.value.isFull);
      const failed = steps.find((step) => step.status === 'rejected');
      if (failed && !isBehind) throw failed.reason;
    }
  }

  /** The tenant's open log, once it covers everything that was committed before this was called. */
  async catchUp(tenant: string): Promise<Row.Log> {
    for (;;) {
      const { log, isFull } = await this.step(tenant);
      if (!isFull) return log;
    }
  }

  /** Steps take turns here, so that those waiting for the tenant's lock do not use up the pool. */
  private async step(tenant: string): Promise<{ log: Row.Log; isFull: boolean }> {
    const turn = (this.latest.get(tenant) ?? Promise.resolve()).then(() =>
      this.store.prisma.$transaction((transaction) => this.placeBatch(transaction, tenant)),
    );
    this.latest.set(
      tenant,
      turn.catch(() => undefined),
    );
    const { count, ...placed } = await turn;
    if (count > 0) this.added.wakeEverywhere(tenant);
    return placed;
  }

  private async placeBatch(
    transaction: Transaction,
    tenant: string,
  ): Promise<{ log: Row.Log; isFull: boolean; count: number }> {
    const log = await this.heads.lock(transaction, tenant);
    const rows = await transaction.$queryRaw<{ items: string }[]>`
      WITH oldest AS (
        SELECT seq, sum(octet_length(items)) OVER (ORDER BY seq) - octet_length(items) AS before
        FROM outbox WHERE tenant = ${tenant} ORDER BY seq LIMIT ${BATCH_ROWS}
      ), taken AS (
        DELETE FROM outbox WHERE tenant = ${tenant} AND seq = ANY (ARRAY(SELECT seq FROM oldest WHERE before < ${BATCH_BYTES}))
        RETURNING seq, items
      )
      SELECT items FROM taken ORDER BY seq`;
    if (rows.length === 0) return { log, isFull: false, count: 0 };

    const items = rows.flatMap((row) => row.items.split('\n')).map((line) => JSON.parse(line) as OutboxItem);
    const sealedHead = await this.appendLeaves(transaction, log, items);
    const events = items.flatMap((item) => item.events);
    const eventCount = Number(log.eventCount) + events.length;
    if (events.length > 0) {
      await transaction.$executeRaw`INSERT INTO event_batches (log, last, events) VALUES (${log.id}, ${eventCount}, ${JSON.stringify(events)})`;
      await this.handle(transaction, tenant, () => numbered(log, events, eventCount));
    }
    const bytes = rows.reduce((total, row) => total + Buffer.byteLength(row.items), 0);
    return {
      log: await transaction.log.update({ where: { id: log.id }, data: { sealedHead, eventCount } }),
      isFull: rows.length === BATCH_ROWS || bytes >= BATCH_BYTES,
      count: events.length,
    };
  }

  private async appendLeaves(
    transaction: Transaction,
    log: Row.Log,
    items: OutboxItem[],
  ): Promise<Buffer<ArrayBuffer>> {
    const tree = this.heads.treeOf(log);
    const first = tree.size;
    const leaves = items.flatMap((item) => item.leaf ?? []);
    const ids = binaryArray(
      'text',
      leaves.map(({ id }) => id),
    );
    const hashes = binaryArray(
      'bytea',
      leaves.map(({ hash }) => Buffer.concat(tree.append(Buffer.from(hash, 'base64')))),
    );
    const entries = binaryArray(
      'text',
      leaves.map(({ jws }) => jws ?? null),
    );
    await transaction.$executeRaw`
      INSERT INTO leaves (log, index, entry_id, hashes, jws)
      SELECT ${log.id}, ${first}::bigint + place - 1, id, hashes, jws
      FROM unnest(${ids}::text[], ${hashes}::bytea[], ${entries}::text[]) WITH ORDINALITY AS leaf (id, hashes, jws, place)`;
    return this.heads.seal(log, tree);
  }
}
