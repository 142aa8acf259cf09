export * from './leases.ts';
