export * from './address-rules.ts';
export * from './egress-guard.ts';
