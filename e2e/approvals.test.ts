import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { idsOf, refusalOf, textOf, timesRun, verdictOf } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;
let approver;

beforeAll(async () => {
  const strictTools = { look: { class: 'read', forceApproval: true }, echo: { class: 'read', risk: 'critical' } };
  toolgate = await Toolgate.start({
    mcpServers: { fx: effectsServer(), strict: effectsServer({ tools: strictTools }) },
    tenants: { hasty: { approvals: { expiresIn: '300ms' }, mcpServers: { fx: effectsServer() } } },
  });
  agent = await toolgate.as('agent', 'coder');
  approver = await toolgate.as('approver', 'alex');
});
afterAll(() => toolgate?.remove());

const pay = (mark, by = agent) => by.call({ tool: 'mcp_fx_pay', arguments: { mark } });
const postDecision = (held, body, by = approver) =>
  toolgate.request('POST', `/v1/approvals/${held.approval.id}/decision`, {
    key: by.key,
    body: { decision: 'approve', requestHash: held.requestHash, ...body },
  });

test('a gated call answers 202, shows the approver its exact request, and runs once approved', async () => {
  const { status, body: held } = await toolgate.request('POST', '/v1/calls', {
    key: agent.key,
    body: { tool: 'mcp_fx_pay', arguments: { mark: 'plain' } },
  });
  expect([status, held.status, held.receipt]).toEqual([202, 'awaiting_approval', undefined]);
  expect(held.approval.url).toBe(`${toolgate.url}/approvals/${held.approval.id}`);
  expect(await approver.getApproval(held.approval.id)).toMatchObject({
    callId: held.id,
    status: 'pending',
    request: held.request,
    requestHash: held.requestHash,
    class: 'spend',
    reasons: ['its class is spend'],
    decisions: [],
    expiresAt: held.approval.expiresAt,
  });
  expect(timesRun(toolgate, 'plain')).toBe(0);

  expect(await toolgate.decide(held, 'approve', approver)).toMatchObject({
    status: 'approved',
    decisions: [{ decision: 'approve', by: 'alex', via: approver.keyId, note: null }],
  });
  expect(textOf(await agent.ended(held))).toBe('{"mark":"plain"}');
  expect(timesRun(toolgate, 'plain')).toBe(1);
});

test.each([
  ['mcp_strict_look', 'its binding sets forceApproval'],
  ['mcp_strict_echo', 'its risk is critical'],
])('%s is a read, and is gated because %s', async (tool, reason) => {
  const held = await agent.call({ tool });
  expect(await toolgate.decide(held)).toMatchObject({ class: 'read', reasons: [reason] });
  expect((await agent.ended(held)).status).toBe('succeeded');
});

test('a caller that waits on its POST gets the result when the call is approved', async () => {
  const waiting = agent.call({ tool: 'mcp_fx_pay', arguments: { mark: 'waited' }, runId: 'waited' }, { wait: 60 });
  const heldCalls = async () => (await agent.listCalls({ runId: 'waited' })).items;
  await expect.poll(heldCalls).toHaveLength(1);
  await toolgate.decide((await heldCalls())[0]);

  expect(textOf(await waiting)).toBe('{"mark":"waited"}');
});

describe('deciding', () => {
  test.each([
    ['approvals', ['approve']],
    ['denials and approvals', ['deny', 'approve']],
  ])('of 50 simultaneous %s, one counts', async (mark, decisions) => {
    const held = await pay(mark);
    const answers = await Promise.all(
      Array.from({ length: 50 }, (_, n) => postDecision(held, { decision: decisions[n % decisions.length] })),
    );
    expect(answers.map(verdictOf).toSorted()).toEqual(['200', ...Array(49).fill('409 already_decided')]);

    const [{ decision, at }] = answers.find(({ status }) => status === 200).body.decisions;
    const { status } = await agent.ended(held);
    expect([status, timesRun(toolgate, mark)]).toEqual(decision === 'approve' ? ['succeeded', 1] : ['denied', 0]);
    expect((await agent.listReceipts({ callId: held.id })).items).toMatchObject([
      { approval: { decisions: [{ decision, at }] } },
    ]);
  });

  test.each(['approve', 'deny'])("%s with another request's hash leaves the approval pending", async (decision) => {
    const [held, other] = [await pay('this'), await pay('that')];

    expect(verdictOf(await postDecision(held, { decision, requestHash: other.requestHash }))).toBe('409 hash_mismatch');
    expect(await approver.getApproval(held.approval.id)).toMatchObject({ status: 'pending', decisions: [] });
  });

  test('a denial is final, and its note reaches the agent but not the receipt', async () => {
    const held = await pay('denied');
    await postDecision(held, { decision: 'deny', note: 'Wrong account' });
    const call = await agent.getCall(held.id);

    expect(call.status).toBe('denied');
    expect(call.error).toEqual({ code: 'policy_denied', message: 'alex denied this call: Wrong account' });
    expect((await agent.getReceipt(call.receipt.id)).approval.decisions).toEqual([
      { decision: 'deny', by: 'alex', via: approver.keyId, at: expect.any(String) },
    ]);
    expect(verdictOf(await postDecision(held))).toBe('409 already_decided');
    expect(timesRun(toolgate, 'denied')).toBe(0);
  });

  test("an agent key approves nothing, even under an approver's name", async () => {
    const held = await pay('self-approved');
    const namesake = await toolgate.as('agent', 'alex');

    expect(verdictOf(await postDecision(held, {}, agent))).toBe('403 forbidden');
    expect(verdictOf(await postDecision(held, {}, namesake))).toBe('403 forbidden');
    expect((await agent.getCall(held.id)).status).toBe('awaiting_approval');
  });
});

test('an approval that nobody decides expires with a receipt, and cannot be given afterwards', async () => {
  const hastyAgent = await toolgate.as('agent', 'coder', { tenant: 'hasty' });
  const hastyApprover = await toolgate.as('approver', 'alex', { tenant: 'hasty' });
  const call = await hastyAgent.ended(await pay('expired', hastyAgent));

  expect(await hastyAgent.getReceipt(call.receipt.id)).toMatchObject({
    status: 'expired',
    approval: { id: call.approval.id, decisions: [] },
  });
  expect(verdictOf(await postDecision(call, {}, hastyApprover))).toBe('409 already_decided');
  expect(idsOf(await hastyApprover.listApprovals({ status: 'expired' }))).toEqual([call.approval.id]);
  expect(timesRun(toolgate, 'expired')).toBe(0);
});

describe('an approval is not spent', () => {
  test('when the key that asked has been revoked', async () => {
    const leaver = await toolgate.as('agent', 'coder');
    const held = await pay('revoked', leaver);
    await toolgate.admin.revokeKey(leaver.keyId);
    await toolgate.decide(held);

    expect(await agent.ended(held)).toMatchObject({ status: 'denied', error: { code: 'tool_not_permitted' } });
    expect(timesRun(toolgate, 'revoked')).toBe(0);
  });

  test('when the same action has become uncertain in the meantime', async () => {
    const call = { tool: 'mcp_fx_pay', arguments: { mark: 'twice', reply: {} } };
    const [first, second] = [await agent.call(call), await agent.call(call)];
    await toolgate.decide(first);
    expect((await agent.ended(first)).status).toBe('uncertain');
    await toolgate.decide(second);

    expect(await agent.ended(second)).toMatchObject({ status: 'denied', error: { code: 'uncertain_unresolved' } });
    expect(timesRun(toolgate, 'twice')).toBe(1);
  });
});

test('a caller may have 100 approvals pending, however many it asks for at once', async () => {
  const eager = await toolgate.as('agent', 'eager');
  const answers = await Promise.all(
    Array.from({ length: 105 }, (_, n) =>
      toolgate.request('POST', '/v1/calls', { key: eager.key, body: { tool: 'mcp_fx_pay', arguments: { n } } }),
    ),
  );
  expect(answers.map(verdictOf).toSorted()).toEqual([...Array(100).fill('202'), ...Array(5).fill('429 rate_limited')]);
  expect((await eager.listCalls({ limit: 1000 })).items).toHaveLength(100);
  expect((await eager.listReceipts()).items).toEqual([]);

  expect((await refusalOf(pay('new key', await toolgate.as('agent', 'eager')))).code).toBe('rate_limited');
  expect((await pay('other caller')).status).toBe('awaiting_approval');
  expect((await eager.call({ tool: 'mcp_fx_echo' })).status).toBe('succeeded');

  await toolgate.decide(answers.find(({ status }) => status === 202).body, 'deny');
  expect((await pay('room again', eager)).status).toBe('awaiting_approval');
});
