import { setTimeout as sleep } from 'node:timers/promises';
import { allPages, ToolgateError } from '@toolgate/client';
import { expect } from 'vitest';
import { exportOf, verify } from './log.js';

/** The same numbers in [0, 1) for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** A lost connection, or a refusal that says to come back. */
const isPassing = (error) => !(error instanceof ToolgateError) || [429, 503].includes(error.problem.status);

/** Agents that write and pay through `mcp_fx_*` without a pause, and an approver, while a test breaks things. */
export class Crowd {
  /** By mark: what each action's caller was last told. */
  answers = new Map();
  surprises = [];
  #isWorking = true;
  #marks = 0;

  constructor(toolgate, agent, seed) {
    Object.assign(this, { toolgate, agent, random: seeded(seed) });
    const kinds = ['write', 'write', 'write', 'pay'].flatMap((tool) => [true, false].map((keyed) => ({ tool, keyed })));
    this.loops = [...kinds.map((kind) => () => this.#act(kind)), () => this.#approve()].map(async (step) => {
      while (this.#isWorking) await step();
    });
  }

  /** Resolves once this many more effects have reached the upstream. */
  async progress(effects = 5) {
    const before = this.toolgate.effects().length;
    await expect.poll(() => this.toolgate.effects().length, { timeout: 60_000 }).toBeGreaterThan(before + effects);
  }

  /** Stops, lets every call end, and checks the books. Resolves with the calls. */
  async stopAndAudit() {
    this.#isWorking = false;
    await Promise.all(this.loops);
    const { toolgate } = this;
    const open = async () => {
      await this.#approve();
      const lists = ['awaiting_approval', 'approved', 'running'].map((status) => toolgate.admin.listCalls({ status }));
      return (await Promise.all(lists)).flatMap(({ items }) => items.map(({ id, status }) => `${id} ${status}`));
    };
    await expect.poll(open, { timeout: 60_000 }).toEqual([]);
    expect(this.surprises).toEqual([]);

    const calls = await allPages((page) => toolgate.admin.listCalls(page));
    const byMark = new Map(calls.map((call) => [call.request.arguments.mark, call]));
    const effects = toolgate.effects().map(({ mark }) => mark);
    const happened = new Set(effects);
    expect(effects.length, 'no effect repeats').toBe(happened.size);
    expect(calls.length, 'an action is one call').toBe(byMark.size);
    const unaccounted = effects.filter((mark) => !['succeeded', 'uncertain'].includes(byMark.get(mark)?.status));
    expect(unaccounted, 'each effect has a call that owns up to it').toEqual([]);
    expect(calls.filter((call) => call.status === 'succeeded' && !happened.has(call.request.arguments.mark))).toEqual(
      [],
    );
    for (const [mark, told] of this.answers) {
      expect(byMark.get(mark)?.id, mark).toBe(told.id);
      if (told.receipt) expect(byMark.get(mark).receipt).toEqual(told.receipt);
    }

    const ids = calls.map(({ id }) => id).toSorted();
    const receipts = await allPages((page) => toolgate.admin.listReceipts(page));
    const { lines, entries } = await exportOf(toolgate.admin);
    expect(receipts.map(({ callId }) => callId).toSorted()).toEqual(ids);
    expect(entries.flatMap(({ kind, callId }) => (kind === 'call' ? [callId] : [])).toSorted()).toEqual(ids);
    expect(await verify(toolgate, { lines })).toMatchObject({ code: 0 });
    return calls;
  }

  /** An action with a key is repeated until it is answered. One without is tried once. */
  async #act({ tool, keyed }) {
    const mark = `${tool}-${this.#marks++}`;
    const request = { tool: `mcp_fx_${tool}`, arguments: { mark, delayMs: Math.floor(this.random() * 80) } };
    do {
      try {
        const options = { idempotencyKey: keyed ? mark : undefined, wait: this.random() < 0.5 ? 1 : undefined };
        return void this.answers.set(mark, await this.agent.call(request, options));
      } catch (error) {
        if (!isPassing(error)) return void this.surprises.push(error.problem);
        await sleep(100);
      }
    } while (keyed && this.#isWorking);
  }

  async #approve() {
    const { admin } = this.toolgate;
    try {
      const { items } = await admin.listApprovals({ status: 'pending' });
      await Promise.all(items.map(({ id, requestHash }) => admin.decide(id, { decision: 'approve', requestHash })));
    } catch (error) {
      if (!isPassing(error) && error.code !== 'already_decided') this.surprises.push(error.problem);
    }
    await sleep(50);
  }
}
