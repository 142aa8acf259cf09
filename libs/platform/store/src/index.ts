export * from './binary-array.ts';
export * from './paging.ts';
export { untilPostgresAnswers } from './postgres.ts';
export * from './store.ts';
export * from './tenant-change.ts';
export { Prisma } from './generated/client.ts';
export type * as Row from './generated/client.ts';
export * from './backup.ts';
