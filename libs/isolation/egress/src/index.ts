export * from './address-rules.ts';
export * from './egress-guard.ts';
export { dial, EgressRefused, NotConnected } from './dial.ts';
