export * from './keyring.ts';
export * from './secrets.ts';
