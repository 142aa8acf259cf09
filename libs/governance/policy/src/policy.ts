import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Opa from '@open-policy-agent/opa-wasm';
import { type Selectable, selects, TOO_SLOW, withinDeadline } from '@toolgate/catalog';
import type { JsonObject, RuleConfig, TenantConfig } from '@toolgate/contracts';
import { hashJson, hashText } from '@toolgate/digest';
import { builtFile } from '@toolgate/host';
import { ruleData } from './rule-data.ts';
import {
  asIncomparable,
  findArguments,
  type FoundArgument,
  isLarge,
  pathsReadBy,
  type ReadPaths,
  ruleArguments,
} from './rule-input.ts';

// The package's ES module entry lacks the synchronous loader that its types declare.
const { loadPolicySync } = createRequire(import.meta.url)('@open-policy-agent/opa-wasm') as typeof Opa;

const wasm = readFileSync(builtFile('rules.wasm'));
const wasmDigest = hashText(wasm.toString('base64'));
let compiledWasm: WebAssembly.Module | undefined;

/** RE2 is linear, yet megabytes against an unlucky pattern take it many seconds. */
const DEADLINE_MS = 500;

interface Engine {
  setData(data: object): void;
  evaluate(input: object): { result: number[] }[];
}

export interface PolicyQuestion {
  tool: Selectable;
  agent: string;
  environments: string[];
  arguments: JsonObject;
}

/** One tenant's rules, evaluated by OPA. */
export class Policy {
  /** Covers everything in the config that decides a call, and the Rego that evaluates it. */
  readonly digest: string;
  private readonly rules: RuleConfig[];
  private readonly byTool = new WeakMap<Selectable, { candidates: number[]; paths: ReadPaths }>();
  private engine: Engine | undefined;

  constructor({ rules, environment, environments, approvals, permissions, agents, groups, mcpServers }: TenantConfig) {
    this.rules = rules;
    const servers = Object.entries(mcpServers).map(([name, server]) => [
      name,
      server.environment,
      server.tools,
      server.grants,
    ]);
    this.digest = hashJson({
      wasmDigest,
      rules,
      environment,
      environments,
      approvals,
      permissions,
      agents,
      groups,
      servers,
    });
  }

  /** The rules that apply, in the file's order. It throws rather than answer in doubt. */
  applying({ tool, agent, environments, arguments: args }: PolicyQuestion): RuleConfig[] {
    const { candidates, paths } = this.indexFor(tool);
    if (candidates.length === 0) return [];
    const found = findArguments(paths, args);
    const decide = (given: FoundArgument[]): RuleConfig[] =>
      this.evaluate({ candidates, agent, environments, arguments: ruleArguments(given) });
    if (!found.some(isLarge)) return decide(found);

    const rules = withinDeadline(DEADLINE_MS, () => decide(found));
    return rules === TOO_SLOW ? decide(found.map((each) => (isLarge(each) ? asIncomparable(each) : each))) : rules;
  }

  private evaluate(input: object): RuleConfig[] {
    const engine = this.engine ?? this.startEngine();
    // An engine that throws may have a broken heap, so it is kept only after it has answered.
    this.engine = undefined;
    const [answer] = engine.evaluate(input);
    if (!answer) throw new Error('OPA gave no decision');
    this.engine = engine;
    return answer.result.toSorted((a, b) => a - b).map((index) => this.rules[index] as RuleConfig);
  }

  private indexFor(tool: Selectable): { candidates: number[]; paths: ReadPaths } {
    let index = this.byTool.get(tool);
    if (!index) {
      const named = [...this.rules.entries()].filter(([, rule]) => selects(rule.tools, tool));
      index = { candidates: named.map(([at]) => at), paths: pathsReadBy(named.map(([, rule]) => rule)) };
      this.byTool.set(tool, index);
    }
    return index;
  }

  private startEngine(): Engine {
    compiledWasm ??= new WebAssembly.Module(wasm);
    const engine = loadPolicySync(compiledWasm) as Engine;
    engine.setData({ rules: this.rules.map(ruleData) });
    return engine;
  }
}
