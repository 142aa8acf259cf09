export * from './executor-host.ts';
export * from './executor.module.ts';
export type { ExecutorOptions } from './parts.ts';
export * from './maintenance/maintenance.ts';
