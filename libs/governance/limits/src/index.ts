export * from './budgets.ts';
export * from './prices.ts';
export * from './rate-limits.ts';
export type { LimitedCall } from './shares.ts';
