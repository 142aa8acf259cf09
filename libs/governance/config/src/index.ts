export * from './load.ts';
export * from './revisions.ts';
