import { type EventBody, type GatewayEvent, Refusal } from '@toolgate/contracts';
import type { Store } from '@toolgate/store';
import { eventId, numbered, type Sequencer } from './sequencer.ts';

const KEPT = '24 hours';
const EXPIRED = `Events are kept for ${KEPT}, and some after that one have expired`;
const BATCHES_PER_READ = 4;
/** Events whose signal was lost are noticed this late at most. */
const POLL_MS = 500;

export interface EventPage {
  events: GatewayEvent[];
  cursor: string;
}

/** Readers pull from the store at their own pace, so a slow one holds nothing up and makes nothing pile up in memory. */
export class EventReader {
  constructor(
    private readonly store: Store,
    private readonly sequencer: Sequencer,
  ) {}

  /** Where a stream starts: now, at the oldest event that is kept (`0`), or after the given one if none has been lost since. */
  async start(tenant: string, cursor: string | null): Promise<string> {
    const log = await this.sequencer.catchUp(tenant);
    const newest = Number(log.eventCount);
    if (cursor === null) return eventId(log.id, newest);
    if (cursor === '0') {
      const oldest = await this.store.prisma.eventBatch.findFirst({ where: { log: log.id }, orderBy: { last: 'asc' } });
      return eventId(log.id, oldest ? Number(oldest.last) - (JSON.parse(oldest.events) as unknown[]).length : newest);
    }
    const { id, after } = parse(cursor);
    if (id !== log.id || after > newest)
      throw lost('That event is not of this stream, perhaps because the store was restored');
    if (after < newest && (await this.read(tenant, cursor)).events.length === 0) throw lost(EXPIRED);
    return cursor;
  }

  /** The events after a cursor that `start` or this gave, waiting up to `waitMs` for some. */
  async next(tenant: string, cursor: string, waitMs: number): Promise<EventPage> {
    const deadline = performance.now() + waitMs;
    for (;;) {
      const woken = this.sequencer.added.next(tenant, Math.min(POLL_MS, deadline - performance.now()));
      const page = await this.read(tenant, cursor);
      if (page.events.length > 0 || performance.now() >= deadline) return page;
      await woken;
    }
  }

  async forgetOld(): Promise<void> {
    await this.store.prisma.$executeRaw`DELETE FROM event_batches WHERE created_at < now() - ${KEPT}::interval`;
  }

  private async read(tenant: string, cursor: string): Promise<EventPage> {
    const { id, after } = parse(cursor);
    const batches = await this.store.prisma.$queryRaw<{ last: bigint; events: string }[]>`
      SELECT last, events FROM event_batches
      WHERE log = (SELECT id FROM logs WHERE tenant = ${tenant} AND id = ${id}) AND last > ${after}
      ORDER BY last LIMIT ${BATCHES_PER_READ}`;
    const bodies = batches.flatMap((batch) => JSON.parse(batch.events) as EventBody[]);
    const last = Number(batches.at(-1)?.last ?? after);
    if (last - after > bodies.length) throw lost(EXPIRED);
    return {
      events: numbered({ id, tenant }, bodies.slice(bodies.length - (last - after)), last),
      cursor: eventId(id, last),
    };
  }
}

function parse(cursor: string): { id: string; after: number } {
  const [, id = '', after] = cursor.split('_');
  return { id, after: Number(after) };
}

function lost(why: string): Refusal {
  return new Refusal('invalid_request', `${why}. Catch up from /v1/receipts, then start again without a cursor.`);
}
