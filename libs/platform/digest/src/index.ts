export * from './hash.ts';
export * from './ids.ts';
