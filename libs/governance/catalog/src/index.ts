export * from './bindings.ts';
export * from './catalog.ts';
export * from './catalog-tool.ts';
export * from './permissions.ts';
export * from './pins.ts';
export * from './schema/deadline.ts';
export * from './schema/schema-checker.ts';
export * from './selectors.ts';
