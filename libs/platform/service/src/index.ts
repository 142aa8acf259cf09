export * from './run-service.ts';
export * as settings from './settings.ts';
