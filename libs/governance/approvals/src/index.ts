export * from './approvals.ts';
export * from './describe.ts';
