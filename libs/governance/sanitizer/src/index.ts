export * from './clean-result.ts';
export * from './redactor.ts';
