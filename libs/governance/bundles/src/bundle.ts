import type { ToolClass } from '@toolgate/contracts';

export interface Bundle {
  /** Base64 of the .tar.gz that `opa build -t wasm -e PACKAGE` writes. */
  archive: string;
  /** The package to evaluate, when the bundle has more than one entrypoint. */
  entrypoint?: string;
}

export interface BundleVerdict {
  deny: string[];
  approve: string[];
  raise: ToolClass | undefined;
}

/** Its message is public, and names the cause and the fix. */
export class BundleFault extends Error {
  override readonly name = 'BundleFault';
}

export const BUILD_COMMAND = '`opa build -t wasm -e PACKAGE`';
