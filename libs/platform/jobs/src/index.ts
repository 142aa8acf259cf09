export * from './job-queue.ts';
export * from './repeat.ts';
export * from './wake-ups.ts';
