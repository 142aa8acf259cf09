// The host's side of OPA's wasm ABI. The opa-wasm package is not fit for a stranger's wasm: it lets it write to stdout,
// its sprintf is not Go's and cannot be replaced, and it does not check that the input was parsed.
import { isJsonObject, type JsonObject } from '@toolgate/contracts';
import { BUILD_COMMAND, BundleFault } from '../bundle.ts';
import type { BundleFiles } from './archive.ts';
import { type Builtin, builtinsById, type Evaluation } from './builtins.ts';
import { clip } from './clip.ts';
import { chooseEntrypoint } from './entrypoint.ts';
import { compileConfined, functionNamesOf } from './wasm-module.ts';

const MIB = 2 ** 20;
const PAGE_BYTES = 65_536;
export const MOST_MEMORY_BYTES = 128 * MIB;
const MOST_TEXT_BYTES = 8 * MIB;
const SPARE_PAGES = 4;

interface OpaExports {
  opa_wasm_abi_version?: WebAssembly.Global;
  opa_wasm_abi_minor_version?: WebAssembly.Global;
  builtins(): number;
  entrypoints(): number;
  eval(context: number): number;
  opa_eval_ctx_new(): number;
  opa_eval_ctx_set_input(context: number, value: number): void;
  opa_eval_ctx_set_data(context: number, value: number): void;
  opa_eval_ctx_set_entrypoint(context: number, id: number): void;
  opa_eval_ctx_get_result(context: number): number;
  opa_malloc(bytes: number): number;
  opa_json_parse(address: number, bytes: number): number;
  opa_json_dump(value: number): number;
  opa_heap_ptr_get(): number;
  opa_heap_ptr_set(address: number): void;
}

function requireKnownAbi({ opa_wasm_abi_version: major, opa_wasm_abi_minor_version: minor }: OpaExports): void {
  // Minor versions only add to the ABI. From 1.2 on, the host supplies the memory.
  if (major?.value === 1 && Number(minor?.value) >= 2) return;
  const found = major ? `OPA's wasm ABI ${major.value}.${minor?.value ?? 0}` : "no version of OPA's wasm ABI";
  throw new BundleFault(`the bundle has ${found}, and needs 1.2 or a later 1.x; use OPA 1 to run ${BUILD_COMMAND}`);
}

/** One bundle's wasm, with its data loaded. */
export class OpaInstance {
  private readonly memory: WebAssembly.Memory;
  private readonly opa: OpaExports;
  private readonly entrypointId: number;
  private readonly data: number;
  private readonly heapAfterData: number;
  private builtins = new Map<unknown, Builtin | undefined>();
  private evaluation: Evaluation = { startedAtMs: Date.now() };

  constructor({ wasm, dataJson }: BundleFiles, wantedEntrypoint: string | undefined) {
    const module = compileConfined(wasm);
    // The module's constants, which must fit in the memory from the start, are smaller than the module.
    const initial = SPARE_PAGES + Math.ceil(wasm.length / PAGE_BYTES);
    this.memory = new WebAssembly.Memory({ initial, maximum: MOST_MEMORY_BYTES / PAGE_BYTES });
    this.opa = new WebAssembly.Instance(module, { env: this.imports() }).exports as unknown as OpaExports;
    requireKnownAbi(this.opa);
    this.builtins = builtinsById(this.readObject(this.opa.builtins()));

    const entrypoints = this.readObject(this.opa.entrypoints());
    const entrypoint = chooseEntrypoint(Object.keys(entrypoints), wantedEntrypoint, functionNamesOf(module));
    this.entrypointId = Number(entrypoints[entrypoint]);

    this.data = this.write(dataJson, "the bundle's data.json");
    this.heapAfterData = this.opa.opa_heap_ptr_get();
  }

  get memoryBytes(): number {
    return this.memory.buffer.byteLength;
  }

  /** OPA's result set. */
  evaluate(inputJson: string): unknown {
    const { opa } = this;
    this.evaluation = { startedAtMs: Date.now() };
    opa.opa_heap_ptr_set(this.heapAfterData);
    // The one-step opa_eval treats input that it cannot parse as undefined, and then no rule would apply.
    const input = this.write(Buffer.from(inputJson), "the call's input");
    const context = opa.opa_eval_ctx_new();
    opa.opa_eval_ctx_set_input(context, input);
    opa.opa_eval_ctx_set_data(context, this.data);
    opa.opa_eval_ctx_set_entrypoint(context, this.entrypointId);
    opa.eval(context);
    return this.read(opa.opa_eval_ctx_get_result(context));
  }

  private imports(): WebAssembly.ModuleImports {
    const callBuiltin = (id: number, _context: number, ...args: number[]): number => {
      const builtin = this.builtins.get(id);
      if (!builtin || args.length !== builtin.length - 1) throw new Error('it called a built-in that it does not list');
      const json = builtin(this.evaluation, ...args.map((value) => this.read(value)));
      return this.write(Buffer.from(json), "a built-in's result");
    };
    return {
      memory: this.memory,
      opa_abort: (address: number) => this.abort(this.textAt(address)),
      opa_println: () => undefined,
      ...Object.fromEntries([0, 1, 2, 3, 4].map((arity) => [`opa_builtin${arity}`, callBuiltin])),
    };
  }

  private abort(reason: string): never {
    throw new BundleFault(
      reason.startsWith('opa_malloc')
        ? `the bundle needs over ${MOST_MEMORY_BYTES / MIB} MiB of memory; use less data, or build smaller values`
        : `the bundle failed (${clip(reason, 200)}); correct its Rego, or the value that it failed on`,
    );
  }

  private write(json: Uint8Array, subject: string): number {
    const address = this.opa.opa_malloc(json.length);
    new Uint8Array(this.memory.buffer).set(json, address);
    const value = this.opa.opa_json_parse(address, json.length);
    if (value === 0) throw new BundleFault(`OPA could not parse ${subject}; it must be valid JSON in valid Unicode`);
    return value;
  }

  private read(value: number): unknown {
    const json = this.textAt(this.opa.opa_json_dump(value));
    try {
      return JSON.parse(json);
    } catch {
      // The parser's message would quote the text, which may hold the call's arguments.
      throw new BundleFault('the bundle made a value that is not JSON; correct its Rego');
    }
  }

  private readObject(value: number): JsonObject {
    const object = this.read(value);
    if (!isJsonObject(object)) throw new Error('it does not list its built-ins and entrypoints');
    return object;
  }

  private textAt(address: number): string {
    const bytes = Buffer.from(this.memory.buffer, address).subarray(0, MOST_TEXT_BYTES);
    const end = bytes.indexOf(0);
    if (end >= 0) return bytes.toString('utf8', 0, end);
    throw new BundleFault(
      `the bundle made a value of over ${MOST_TEXT_BYTES / MIB} MiB; move large helper rules to another package`,
    );
  }
}
