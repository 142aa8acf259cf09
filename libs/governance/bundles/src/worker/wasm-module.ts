import { BUILD_COMMAND, BundleFault } from '../bundle.ts';
import { WasmReader } from './wasm-reader.ts';

const HEADER_BYTES = 8;
const Section = { type: 1, table: 4, memory: 5 } as const;
const FUNCTION_TYPE = 0x60;
/** f64, f32, i64 and i32. */
const NUMBER_TYPES = new Set([0x7c, 0x7d, 0x7e, 0x7f]);
const FUNCTION_REFERENCE = 0x70;
const HAS_MAXIMUM = 1;
const MOST_TABLE_ENTRIES = 100_000;
const FUNCTION_NAMES = 1;

const foreign = (reason: string): BundleFault =>
  new BundleFault(`the bundle's policy.wasm ${reason}; build it with ${BUILD_COMMAND}`);

function hasOnlyNumericFunctions(types: WasmReader): boolean {
  const areNumbers = (): boolean => types.sized().every((type) => NUMBER_TYPES.has(type));
  for (let left = types.number(); left > 0; left--) {
    if (types.byte() !== FUNCTION_TYPE || !areNumbers() || !areNumbers()) return false;
  }
  return true;
}

function isOneSmallTable(tables: WasmReader): boolean {
  if (tables.number() !== 1 || tables.byte() !== FUNCTION_REFERENCE || tables.byte() !== HAS_MAXIMUM) return false;
  const [least, most] = [tables.number(), tables.number()];
  return least <= most && most <= MOST_TABLE_ENTRIES;
}

/** Refuses each way to allocate outside the capped memory that the host supplies. OPA's compiler uses none. */
export function compileConfined(wasm: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  for (const [id, content] of new WasmReader(wasm.subarray(HEADER_BYTES)).sections()) {
    if (id === Section.memory) throw foreign('has a memory of its own');
    if (id === Section.table && !isOneSmallTable(content)) throw foreign('has tables that can grow too large');
    if (id === Section.type && !hasOnlyNumericFunctions(content)) throw foreign('has types that OPA does not use');
  }
  return new WebAssembly.Module(wasm);
}

export function functionNamesOf(module: WebAssembly.Module): string[] {
  const [section = new ArrayBuffer(0)] = WebAssembly.Module.customSections(module, 'name');
  const names: string[] = [];
  const decoder = new TextDecoder();
  for (const [id, content] of new WasmReader(new Uint8Array(section)).sections()) {
    if (id !== FUNCTION_NAMES) continue;
    for (let left = content.number(); left > 0; left--) {
      content.number();
      names.push(decoder.decode(content.sized()));
    }
  }
  return names;
}
