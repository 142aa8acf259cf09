import { type GatewayEvent, messageOf } from '@toolgate/contracts';
import { type JobQueue, openJobQueue } from '@toolgate/jobs';
import type { Store, Transaction } from '@toolgate/store';
import { log } from '@toolgate/telemetry';
import { Undeliverable } from './post.ts';

/** Before the second attempt, the third, and so on: about a day in all. */
const RETRY_SECONDS = [1, 5, 30, 120, 600, 1800, 7200, 21_600, 54_000];
/** A delivery still stored this long after its job was due is queued again. It outlasts any one attempt. */
const GRACE_SECONDS = 30;
const MOST_PER_SWEEP = 500;
const IDLE_CHECK_MS = 2000;

export const WEBHOOK_SINK = 'webhook:';

export interface Delivery {
  /** `webhook:NAME`, or a channel under `notify`. */
  sink: string;
  event: GatewayEvent;
}

interface Attempt {
  id: string;
  /** How many came before it. */
  attempts: number;
}

/** Sends stored deliveries at least once, retrying through BullMQ. The store says what is left; a job only prompts a try. */
export class Courier {
  private readonly webhooks: JobQueue<Attempt>;
  /** Apart, so that a slow webhook cannot delay word to an approver. */
  private readonly notices: JobQueue<Attempt>;
  private acceptedAt = -Infinity;
  private checkedAt = -Infinity;

  constructor(
    private readonly store: Store,
    private readonly send: (delivery: Delivery) => Promise<void>,
  ) {
    this.webhooks = openJobQueue(store, 'send-webhook', {
      concurrency: 16,
      handle: (attempt) => this.attempt(attempt),
    });
    this.notices = openJobQueue(store, 'send-notice', { concurrency: 4, handle: (attempt) => this.attempt(attempt) });
  }

  /** Stores deliveries in the transaction that gives their events a place, so that none is lost or made up. */
  async accept(transaction: Transaction, deliveries: Delivery[]): Promise<void> {
    if (deliveries.length === 0) return;
    const data = deliveries.map(({ sink, event }) => ({
      id: `${event.id}-${sink.replace(':', '-')}`,
      tenant: event.tenant,
      sink,
      event: JSON.stringify(event),
    }));
    await transaction.delivery.createMany({ data });
    this.acceptedAt = performance.now();
  }

  /** Queues new deliveries, and those whose job was lost. It asks the store often only when it has just accepted some. */
  async queueDue(): Promise<void> {
    const now = performance.now();
    if (now - this.acceptedAt > IDLE_CHECK_MS && now - this.checkedAt < IDLE_CHECK_MS) return;
    this.checkedAt = now;
    for (const [queue, isWebhook] of [
      [this.notices, false],
      [this.webhooks, true],
    ] as const) {
      const due = await this.store.prisma.$queryRaw<Attempt[]>`
        UPDATE deliveries SET due_at = now() + make_interval(secs => ${GRACE_SECONDS})
        WHERE id = ANY (ARRAY(
          SELECT id FROM deliveries WHERE due_at <= now() AND starts_with(sink, ${WEBHOOK_SINK}) = ${isWebhook}
          ORDER BY due_at LIMIT ${MOST_PER_SWEEP} FOR UPDATE SKIP LOCKED
        ))
        RETURNING id, attempts`;
      await queue.addAll(due.map((attempt) => ({ id: jobId(attempt), data: attempt })));
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.webhooks.close(), this.notices.close()]);
  }

  private async attempt({ id, attempts }: Attempt): Promise<void> {
    const { prisma } = this.store;
    const [claimed] = await prisma.$queryRaw<{ tenant: string; sink: string; event: string }[]>`
      UPDATE deliveries SET attempts = attempts + 1, due_at = now() + make_interval(secs => ${GRACE_SECONDS})
      WHERE id = ${id} AND attempts = ${attempts}
      RETURNING tenant, sink, event`;
    if (!claimed) return;
    const { tenant, sink } = claimed;
    try {
      await this.send({ sink, event: JSON.parse(claimed.event) as GatewayEvent });
    } catch (error) {
      const seconds = error instanceof Undeliverable ? undefined : RETRY_SECONDS[attempts];
      log.warn(
        { tenant, sink, reason: messageOf(error), retryInSeconds: seconds },
        seconds ? 'a delivery failed' : 'a delivery was given up',
      );
      if (seconds) return this.retry(sink, { id, attempts: attempts + 1 }, seconds);
    }
    await prisma.delivery.deleteMany({ where: { id } });
  }

  private async retry(sink: string, next: Attempt, seconds: number): Promise<void> {
    await this.store.prisma
      .$executeRaw`UPDATE deliveries SET due_at = now() + make_interval(secs => ${seconds + GRACE_SECONDS}) WHERE id = ${next.id}`;
    await (sink.startsWith(WEBHOOK_SINK) ? this.webhooks : this.notices).add(jobId(next), next, {
      delayMs: seconds * 1000,
    });
  }
}

function jobId({ id, attempts }: Attempt): string {
  return `${id}-${attempts}`;
}
