import type { Store } from '@toolgate/store';
import { log } from '@toolgate/telemetry';
import { createPostgresBackend, Queue, Worker } from 'bullmq';

const LEAVE_NO_TRACE = { removeOnComplete: true, removeOnFail: true };

export interface JobQueue<Data> {
  /** Does nothing while a job with the same id exists. */
  add(id: string, data: Data, options?: { delayMs: number }): Promise<void>;
  addAll(jobs: { id: string; data: Data }[]): Promise<void>;
  close(): Promise<void>;
}

export interface JobHandling<Data> {
  concurrency: number;
  /** BullMQ runs a stalled job again, so this may only try to claim its work, never assume that it is the first. */
  handle(data: Data): Promise<void>;
}

export function openJobQueue<Data>(
  store: Store,
  name: string,
  { concurrency, handle }: JobHandling<Data>,
): JobQueue<Data> {
  const connection = store.jobPool;
  const queue = new Queue(name, { connection }, createPostgresBackend);
  const worker = new Worker(
    name,
    (job) => handle(job.data as Data),
    { connection, concurrency, runRetryDelay: 1000 },
    createPostgresBackend,
  );
  const report = (error: Error): void => log.warn({ queue: name, reason: error.message }, 'job failed');
  queue.on('error', report);
  worker.on('error', report).on('failed', (_job, error) => report(error));
  return {
    async add(id, data, options) {
      await queue.add(name, data, { jobId: id, delay: options?.delayMs, ...LEAVE_NO_TRACE });
    },
    async addAll(jobs) {
      if (jobs.length > 0)
        await queue.addBulk(jobs.map(({ id, data }) => ({ name, data, opts: { jobId: id, ...LEAVE_NO_TRACE } })));
    },
    async close() {
      // Forced, since the store and not the queue says what is left to do.
      await worker.close(true);
      await queue.close();
    },
  };
}
