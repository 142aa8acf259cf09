export * from './classify.ts';
export * from './policy.ts';
export * from './restrictions.ts';
export * from './routes.ts';
export type { PolicyQuestion } from './rule-set.ts';
