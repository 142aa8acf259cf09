export * from './adapter.module.ts';
