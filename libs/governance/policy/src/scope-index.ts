import { coversCaller, type ScopedCall, type Selectable, selects } from '@toolgate/catalog';
import type { CallScope } from '@toolgate/contracts';
import { LRUCache } from 'lru-cache';

/**
 * Finds the entries whose scope a call is in. Each tool and each agent is matched against them once, into a set of bits,
 * so a call costs next to nothing for the entries about other tools or other agents.
 */
export class ScopeIndex {
  private readonly byTool = new WeakMap<Selectable, Int32Array>();
  private readonly byCaller = new LRUCache<string, Int32Array>({ max: 10_000 });

  constructor(private readonly scopes: CallScope[]) {}

  /** Their indexes, in order. */
  find(call: ScopedCall): number[] {
    const { tool, agent, environments } = call;
    const caller = `${agent}\n${environments.join('\n')}`;
    let [ofTool, ofCaller] = [this.byTool.get(tool), this.byCaller.get(caller)];
    if (!ofTool) this.byTool.set(tool, (ofTool = this.bitsWhere(({ tools }) => selects(tools, tool))));
    if (!ofCaller) this.byCaller.set(caller, (ofCaller = this.bitsWhere((scope) => coversCaller(scope, call))));

    const indexes: number[] = [];
    for (let word = 0; word < ofTool.length; word++) {
      for (let both = (ofTool[word] as number) & (ofCaller[word] as number); both !== 0; both &= both - 1)
        indexes.push(word * 32 + 31 - Math.clz32(both & -both));
    }
    return indexes;
  }

  private bitsWhere(holds: (scope: CallScope) => boolean): Int32Array {
    const bits = new Int32Array(Math.ceil(this.scopes.length / 32));
    this.scopes.forEach((scope, index) => holds(scope) && ((bits[index >> 5] as number) |= 1 << (index & 31)));
    return bits;
  }
}
