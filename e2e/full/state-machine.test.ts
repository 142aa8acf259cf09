import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { timesRun } from '../support/answers.js';
import { effectsServer } from '../support/effects.js';
import { Toolgate } from '../support/toolgate.js';

/** For each state, the moves that change it. Any other must leave it as it is. */
const MODEL = {
  awaiting_approval: { approve: 'running', deny: 'denied', cancel: 'cancelled' },
  running: { answer: 'succeeded', cancel: 'uncertain' },
  uncertain: { settle: 'settled' },
};
const HAS_RUN = ['running', 'succeeded', 'uncertain', 'settled'];
const OPEN = ['awaiting_approval', 'running'];

let toolgate;
let agent;
let marks = 0;

beforeAll(async () => {
  toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } });
  agent = await toolgate.as('agent', 'coder');
});
afterAll(() => toolgate?.remove());

async function begin(tool) {
  const mark = `m${marks++}`;
  const send = () => agent.call({ tool, arguments: { mark, untilFile: mark } }, { idempotencyKey: mark, wait: 0 });
  const call = await send();
  const decide = (decision) => call.approval && toolgate.decide(call, decision);
  const moves = {
    approve: () => decide('approve'),
    deny: () => decide('deny'),
    cancel: () => agent.cancelCall(call.id),
    settle: () => toolgate.admin.resolveCall(call.id, { happened: true }),
    repeat: async () => expect((await send().catch((refusal) => refusal.call)).id).toBe(call.id),
    answer: () => writeFileSync(join(toolgate.folder, mark), ''),
  };
  return {
    id: call.id,
    async make(move) {
      try {
        await moves[move]();
      } catch (error) {
        if (error.code !== 'already_decided') throw error;
      }
    },
    async observe() {
      const { status, resolution } = await agent.getCall(call.id);
      const { items } = await agent.listReceipts({ callId: call.id });
      return { state: resolution ? 'settled' : status, effects: timesRun(toolgate, mark), receipts: items.length };
    },
  };
}

const tool = fc.constantFrom('mcp_fx_pay', 'mcp_fx_pay', 'mcp_fx_write');
const moves = fc.array(fc.constantFrom('approve', 'approve', 'deny', 'cancel', 'settle', 'repeat', 'answer'), {
  minLength: 2,
  maxLength: 7,
});

test('any sequence of moves takes a call where the model says', async () => {
  const reached = new Set();
  const property = fc.asyncProperty(tool, moves, async (name, sequence) => {
    const call = await begin(name);
    let state = name === 'mcp_fx_pay' ? 'awaiting_approval' : 'running';
    for (const move of ['repeat', ...sequence]) {
      if (move === 'answer' && !HAS_RUN.includes(state)) continue;
      await call.make(move);
      state = MODEL[state]?.[move] ?? state;
      reached.add(state);
      await expect
        .poll(call.observe)
        .toEqual({ state, effects: Number(HAS_RUN.includes(state)), receipts: Number(!OPEN.includes(state)) });
    }
    await call.make('answer');
  });
  await fc.assert(property, { seed: 3, numRuns: 50, endOnFailure: true });
  expect([...reached].toSorted()).toEqual([...HAS_RUN, 'awaiting_approval', 'cancelled', 'denied'].toSorted());
});

test('moves that race end a call once, in a state that agrees with its effect', async () => {
  const possibleEffects = { succeeded: [1], uncertain: [0, 1], settled: [0, 1], denied: [0], cancelled: [0] };
  const property = fc.asyncProperty(tool, moves, async (name, racing) => {
    const call = await begin(name);
    await Promise.all(racing.map(call.make));
    await Promise.all(['approve', 'answer'].map(call.make));
    await agent.ended(call);
    const { state, effects, receipts } = await call.observe();
    expect(receipts).toBe(1);
    expect(possibleEffects[state], state).toContain(effects);
  });
  await fc.assert(property, { seed: 4, numRuns: 50, endOnFailure: true });
});
