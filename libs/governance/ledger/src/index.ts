export * from './call-reader.ts';
export * from './call-record.ts';
export * from './ledger.ts';
export * from './owner.ts';
export * from './receipts.ts';
export * from './signer.ts';
