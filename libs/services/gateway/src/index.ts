export * from './gateway.module.ts';
export * from './listen.ts';
export * from './executor-link/executor-link.module.ts';
