export * from './gateway.module.ts';
export * from './listen.ts';
