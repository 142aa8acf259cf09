export * from './link-server.ts';
export * from './replica.ts';
export * from './replica-pool.ts';
export * from './serve-module.ts';
export { proxyOf } from './wire.ts';
