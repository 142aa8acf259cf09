import { gauge, log } from '@toolgate/telemetry';
import { Redis } from 'ioredis';
import type { Channel } from './signals.ts';

const RECONNECT_MS = 500;
const COMMAND_MS = 5000;

/** One installation's share of a Redis server. It may be down at any time, the start included. */
export class RedisShare {
  /** Fails at once while Redis is down, so that nothing piles up. */
  readonly commands: Redis;
  /** Waits for Redis, as BullMQ's workers need. */
  readonly patient: Redis;

  constructor(
    private readonly url: string,
    readonly prefix: string,
  ) {
    this.commands = this.connect({ enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: COMMAND_MS });
    this.patient = this.connect({ maxRetriesPerRequest: null });
    let wasUp = true;
    this.commands
      .on('error', (error: NodeJS.ErrnoException) => {
        if (wasUp) log.warn({ reason: error.message || error.code }, 'cannot reach Redis');
        wasUp = false;
      })
      .on('ready', () => (wasUp = true));
    gauge('toolgate_redis_up', 'Whether Redis is connected', [], () => [[{}, Number(this.isUp)]]);
  }

  get isUp(): boolean {
    return this.commands.status === 'ready';
  }

  channel(receive: (text: string) => void): Channel {
    const name = `${this.prefix}:signals`;
    const listener = this.connect({ autoResubscribe: false });
    listener.on('ready', () => void listener.subscribe(name).catch(() => undefined));
    listener.on('message', (_name, text) => receive(text));
    return { publish: (text) => this.commands.publish(name, text), close: async () => listener.disconnect() };
  }

  close(): void {
    this.commands.disconnect();
    this.patient.disconnect();
  }

  private connect(options: Partial<Redis['options']>): Redis {
    return new Redis(this.url, { retryStrategy: () => RECONNECT_MS, keepAlive: 10_000, ...options }).on(
      'error',
      () => {},
    );
  }
}
