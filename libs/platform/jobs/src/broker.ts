import type { Store } from '@toolgate/store';
import { type JobHandling, type JobQueue, openJobQueue } from './job-queue.ts';
import { postgresChannel } from './postgres-channel.ts';
import type { RedisShare } from './redis.ts';
import { Signals } from './signals.ts';

/** Jobs and signals: on Redis if there is one, and otherwise on the store. Neither is the truth about anything. */
export class Broker {
  readonly signals: Signals;

  /** `installation` keeps apart the installations that share a Redis server. */
  static async open(store: Store, redisUrl: string | undefined, installation: string): Promise<Broker> {
    if (redisUrl === undefined) return new Broker(store, undefined);
    const { RedisShare } = await import('./redis.ts');
    return new Broker(store, new RedisShare(redisUrl, `toolgate:${installation}`));
  }

  private constructor(
    private readonly store: Store,
    private readonly redis: RedisShare | undefined,
  ) {
    this.signals = store.shared
      ? new Signals((receive) => redis?.channel(receive) ?? postgresChannel(store, receive))
      : new Signals();
  }

  queue<Data>(name: string, handling: JobHandling<Data>): JobQueue<Data> {
    return openJobQueue(this.store, this.redis, name, handling);
  }

  async close(): Promise<void> {
    await this.signals.close();
    this.redis?.close();
  }
}
