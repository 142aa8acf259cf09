export * from './keys.ts';
export * from './runs.ts';
export * from './tenants.ts';
