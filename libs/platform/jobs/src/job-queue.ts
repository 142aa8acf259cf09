import type { Store } from '@toolgate/store';
import { log } from '@toolgate/telemetry';
import { createPostgresBackend, Queue, Worker } from 'bullmq';
import type { RedisShare } from './redis.ts';

const LEAVE_NO_TRACE = { removeOnComplete: true, removeOnFail: true };

export interface JobQueue<Data> {
  /** Does nothing while a job with the same id exists. */
  add(id: string, data: Data, options?: { delayMs: number }): Promise<void>;
  close(): Promise<void>;
}

export interface JobHandling<Data> {
  concurrency: number;
  /** BullMQ runs a stalled job again, so this may only try to claim its work, never assume that it is the first. */
  handle(data: Data): Promise<void>;
}

export function openJobQueue<Data>(
  store: Store,
  redis: RedisShare | undefined,
  name: string,
  { concurrency, handle }: JobHandling<Data>,
): JobQueue<Data> {
  const work = (job: { data: unknown }): Promise<void> => handle(job.data as Data);
  const working = { concurrency, runRetryDelay: 1000 };
  const queue = redis
    ? new Queue(name, { connection: redis.commands, prefix: redis.prefix })
    : new Queue(name, { connection: store.jobPool }, createPostgresBackend);
  const worker = redis
    ? new Worker(name, work, { ...working, connection: redis.patient, prefix: redis.prefix })
    : new Worker(name, work, { ...working, connection: store.jobPool }, createPostgresBackend);
  const report = (error: Error): void => {
    if (redis?.isUp !== false) log.warn({ queue: name, reason: error.message }, 'job failed');
  };
  (queue as Queue).on('error', report);
  (worker as Worker).on('error', report).on('failed', (_job, error) => report(error));
  return {
    async add(id, data, options) {
      // BullMQ would wait for ever for its first connection.
      if (redis?.isUp === false) throw new Error('Redis cannot be reached.');
      await queue.add(name, data, { jobId: id, delay: options?.delayMs, ...LEAVE_NO_TRACE });
    },
    async close() {
      // Forced, since the store and not the queue says what is left to do.
      await worker.close(true);
      await queue.close();
    },
  };
}
