export * from './check-bundles.ts';
export * from './explain.ts';
export * from './idle-entries.ts';
export * from './offline.ts';
export * from './proposed.ts';
export * from './unread-arguments.ts';
