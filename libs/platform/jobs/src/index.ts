export * from './job-queue.ts';
export * from './repeat.ts';
