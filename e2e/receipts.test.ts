import { compactVerify, createRemoteJWKSet } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { refusalOf, sha256 } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;

beforeAll(async () => {
  toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } });
  agent = await toolgate.as('agent', 'coder', { user: 'sam' });
});
afterAll(() => toolgate?.remove());

async function verified(jws) {
  const { payload } = await compactVerify(jws, createRemoteJWKSet(new URL('/.well-known/jwks.json', toolgate.url)));
  return JSON.parse(Buffer.from(payload).toString());
}

test('a receipt verifies with plain jose and the published keys, and its hashes follow from the call', async () => {
  const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { to: 'Zoë', amount: 1.5 }, runId: 'r1' });
  await toolgate.decide(held);
  const call = await agent.ended(held);

  expect(await verified(call.receipt.jws)).toMatchObject({
    v: 1,
    kind: 'call',
    id: call.receipt.id,
    callId: call.id,
    agent: 'coder',
    user: 'sam',
    keyId: agent.keyId,
    runId: 'r1',
    class: { declared: 'spend', effective: 'spend' },
    approval: { id: held.approval.id, decisions: [{ decision: 'approve', by: 'operator', via: 'operator' }] },
    status: 'succeeded',
    requestHash: sha256(call.request),
    resultHash: sha256(call.result),
  });
  expect(toolgate.effects()).toEqual([{ to: 'Zoë', amount: 1.5 }]);
});

test("a refusal's receipt is signed too, holds no arguments, and is served as it was signed", async () => {
  const { call } = await refusalOf(agent.call({ tool: 'nothing', arguments: { text: 'confidential' } }));
  const payload = await verified(call.receipt.jws);

  expect(payload).toMatchObject({
    status: 'denied',
    decision: { stage: 'permission', code: 'tool_not_permitted', rule: null },
    requestHash: sha256(call.request),
    resultHash: null,
    approval: null,
  });
  expect(JSON.stringify(payload)).not.toContain('confidential');
  expect(await agent.getReceipt(call.receipt.id)).toEqual({ ...payload, jws: call.receipt.jws });
});
