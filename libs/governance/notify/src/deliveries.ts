import { type GatewayEvent, messageOf } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import type { Broker, JobQueue } from '@toolgate/jobs';
import type { Store, Transaction } from '@toolgate/store';
import { log } from '@toolgate/telemetry';
import { NotAccepted, SEND_MS, Undeliverable } from './post.ts';

/** Before the second attempt, the third, and so on: about a day in all. */
const RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 7200, 21_600, 54_000];
/** A delivery that is still stored this long after it was taken up is due again. */
const CLAIM_SECONDS = (2 * SEND_MS) / 1000;
const AT_ONCE_PER_SINK = 16;
const SINKS_AT_ONCE = 64;
/** After this long, a sink with a backlog makes way for others. */
const TURN_MS = 5000;
const IDLE_CHECK_MS = 2000;

export const WEBHOOK_SINK = 'webhook:';

export interface Delivery {
  /** `webhook:NAME`, or a channel under `notify`. */
  sink: string;
  event: GatewayEvent;
}

interface Sink {
  tenant: string;
  sink: string;
}

interface Claimed {
  id: string;
  event: string;
  /** With this one. */
  attempts: number;
}

const keyOf = ({ tenant, sink }: Sink): string => `${tenant}/${sink.replace(':', '/')}`;

/**
 * Sends stored deliveries at least once. The store says what is due, and a BullMQ job prompts one sink's turn. A sink
 * takes one worker at most, so one that hangs delays no other.
 */
export class Courier {
  private readonly turns: JobQueue<Sink>;
  private readonly busy = new Set<string>();
  /** In every job's id, so that a job which a dead process had taken blocks none of this one's. */
  private readonly id = newId('courier');
  private acceptedAt = -Infinity;
  private checkedAt = -Infinity;

  constructor(
    private readonly store: Store,
    broker: Broker,
    private readonly send: (delivery: Delivery) => Promise<void>,
  ) {
    this.turns = broker.queue('deliver', { concurrency: SINKS_AT_ONCE, handle: (sink) => this.takeTurn(sink) });
  }

  /** Stores deliveries in the transaction that gives their events a place, so that none is lost or made up. */
  async accept(transaction: Transaction, deliveries: Delivery[]): Promise<void> {
    if (deliveries.length === 0) return;
    const data = deliveries.map(({ sink, event }) => ({
      id: `${event.id} ${sink}`,
      tenant: event.tenant,
      sink,
      event: JSON.stringify(event),
    }));
    await transaction.delivery.createMany({ data });
    this.acceptedAt = performance.now();
  }

  /** Queues a turn for each sink with something due. It asks the store often only when it has just accepted some. */
  async queueDue(): Promise<void> {
    const now = performance.now();
    if (now - this.acceptedAt > IDLE_CHECK_MS && now - this.checkedAt < IDLE_CHECK_MS) return;
    this.checkedAt = now;
    const due = await this.store.prisma.$queryRaw<
      Sink[]
    >`SELECT DISTINCT tenant, sink FROM deliveries WHERE due_at <= now()`;
    for (const sink of due) if (!this.busy.has(keyOf(sink))) await this.turns.add(`${this.id}/${keyOf(sink)}`, sink);
  }

  close(): Promise<void> {
    return this.turns.close();
  }

  private async takeTurn(to: Sink): Promise<void> {
    if (this.busy.has(keyOf(to))) return;
    this.busy.add(keyOf(to));
    try {
      for (const endsAt = performance.now() + TURN_MS; performance.now() < endsAt;) {
        const claimed = await this.store.prisma.$queryRaw<Claimed[]>`
          UPDATE deliveries SET attempts = attempts + 1, due_at = now() + make_interval(secs => ${CLAIM_SECONDS})
          WHERE id = ANY (ARRAY(
            SELECT id FROM deliveries WHERE tenant = ${to.tenant} AND sink = ${to.sink} AND due_at <= now()
            ORDER BY due_at LIMIT ${AT_ONCE_PER_SINK} FOR UPDATE SKIP LOCKED
          ))
          RETURNING id, event, attempts`;
        if (claimed.length === 0) return;
        const finished = await Promise.all(claimed.map((delivery) => this.attempt(to, delivery)));
        await this.store.prisma.delivery.deleteMany({
          where: { id: { in: claimed.filter((_, at) => finished[at]).map(({ id }) => id) } },
        });
      }
    } finally {
      this.busy.delete(keyOf(to));
    }
  }

  /** Whether the delivery is finished with: accepted, or given up. */
  private async attempt(to: Sink, { id, event, attempts }: Claimed): Promise<boolean> {
    try {
      await this.send({ sink: to.sink, event: JSON.parse(event) as GatewayEvent });
      return true;
    } catch (error) {
      const backoff = error instanceof Undeliverable ? undefined : RETRY_SECONDS[attempts - 1];
      const seconds = backoff && Math.max(backoff, error instanceof NotAccepted ? error.retryAfterSeconds : 0);
      log.warn(
        { ...to, reason: messageOf(error), retryInSeconds: seconds },
        seconds ? 'a delivery failed' : 'a delivery was given up',
      );
      if (!seconds) return true;
      await this.store.prisma
        .$executeRaw`UPDATE deliveries SET due_at = now() + make_interval(secs => ${seconds}) WHERE id = ${id}`;
      const dueSecond = Math.ceil(Date.now() / 1000) + seconds;
      await this.turns.add(`${this.id}/${keyOf(to)}/${dueSecond}`, to, { delayMs: dueSecond * 1000 - Date.now() });
      return false;
    }
  }
}
