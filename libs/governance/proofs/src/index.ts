export * from './checkpoint.ts';
export * from './merkle-proofs.ts';
export * from './merkle-tree.ts';
export * from './trusted-keys.ts';
export * from './verify-export.ts';
