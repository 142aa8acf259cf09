import { BundleFault } from '../bundle.ts';
import { sprintf } from './sprintf.ts';

export interface Evaluation {
  startedAtMs: number;
}

/** Takes values, and returns JSON text, which can hold integers that a number cannot. */
export type Builtin = (evaluation: Evaluation, ...args: unknown[]) => string;

/** Most of OPA's built-ins are compiled into the wasm. Of the rest, the host has these, and none does I/O. */
const BUILTINS = new Map<string, Builtin>([
  ['sprintf', (_, format, values) => JSON.stringify(sprintf(format, values))],
  ['time.now_ns', ({ startedAtMs }) => `${startedAtMs}000000`],
]);

/** From the ids by name that the wasm declares. */
export function builtinsById(needed: Record<string, unknown>): Map<unknown, Builtin | undefined> {
  const missing = Object.keys(needed).filter((name) => !BUILTINS.has(name));
  if (missing.length > 0) {
    throw new BundleFault(
      `the bundle needs built-ins that Toolgate does not have: ${missing.toSorted().join(', ')}; write its rules without them`,
    );
  }
  return new Map(Object.entries(needed).map(([name, id]) => [id, BUILTINS.get(name)]));
}
