export * from './classify.ts';
export * from './policy.ts';
