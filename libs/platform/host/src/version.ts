/** Defined by the bundler, from package.json. */
declare const BUILD_VERSION: string;

export const PRODUCT = { name: 'toolgate', version: BUILD_VERSION } as const;
