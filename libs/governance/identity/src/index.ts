export * from './access-requests.ts';
export * from './keys.ts';
export * from './run-labels.ts';
export * from './runs.ts';
export * from './tenants.ts';
export * from './tokens.ts';
