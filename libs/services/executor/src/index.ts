export * from './executor.module.ts';
export type { ExecutorOptions } from './parts.ts';
