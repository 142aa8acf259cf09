import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refusalOf, timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { exportOf } from './support/log.js';
import { callOf, connectClient, OLD_CLIENT } from './support/mcp-clients.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;
const people = {};

beforeAll(async () => {
  const strict = { send: { class: 'external', forceApproval: true }, write: { class: 'external', risk: 'critical' } };
  toolgate = await Toolgate.start({
    mcpServers: { fx: effectsServer(), strict: effectsServer({ tools: strict }) },
    agents: { deployer: { environment: 'production' } },
    groups: { finance: { members: ['alex', 'Alex', 'kim', 'lee'] } },
    approvals: {
      maxPending: 30,
      routes: [{ tools: ['mcp_fx_pay'], approvers: ['finance'], count: 2, excludeUser: true, expiresIn: '8h' }],
      auto: [
        { name: 'small-refunds', tools: ['mcp_fx_pay'], when: { amount: { lt: 5000 } } },
        { name: 'strict-ones', tools: ['mcp_strict_*'] },
      ],
    },
    budgets: { refunds: { tools: ['mcp_fx_pay'], cost: { argument: 'amount' }, limit: 100_000, per: 'ever' } },
    rules: [{ name: 'foreign', when: { currency: { not: { eq: 'USD' } } }, effect: 'approve' }],
  });
  agent = await toolgate.as('agent', 'support', { user: 'lee' });
  for (const name of ['alex', 'Alex', 'kim', 'lee', 'sam']) people[name] = await toolgate.as('approver', name);
});
afterAll(() => toolgate?.remove());

const refund = (args) => agent.call({ tool: 'mcp_fx_pay', arguments: args });
const approve = (call, name) => toolgate.decide(call, 'approve', people[name]);
const receiptOf = async (call) => toolgate.admin.getReceipt((await agent.ended(call)).receipt.id);

describe('refunds, from the config alone', () => {
  test('a small one runs at once, with its rule as the approver', async () => {
    const stream = await agent.events();
    const call = await refund({ amount: 4999, mark: 'small' });

    expect([call.status, timesRun(toolgate, 'small')]).toEqual(['succeeded', 1]);
    expect(await receiptOf(call)).toMatchObject({
      approval: {
        id: call.approval.id,
        decisions: [{ decision: 'approve', by: 'small-refunds', via: 'small-refunds' }],
      },
      usage: { cost: 4999 },
    });
    expect((await toolgate.admin.getApproval(call.approval.id)).status).toBe('approved');
    expect((await toolgate.admin.listReceipts({ approvedBy: 'small-refunds' })).items).toHaveLength(1);
    const types = [];
    for await (const { type } of stream) if (types.push(type) === 3) break;
    expect(types).toEqual(['ToolApprovalDecision', 'ToolCallStart', 'ToolCallComplete']);
  });

  test('a small one over MCP runs each time that it is asked for', async () => {
    const client = await connectClient(OLD_CLIENT, toolgate, agent);
    for (const _ of [1, 2])
      expect(callOf(await client.call('mcp_fx_pay', { amount: 1, mark: 'mcp' })).status).toBe('succeeded');
    expect(timesRun(toolgate, 'mcp')).toBe(2);
  });

  test('a large one takes two people from finance, and neither is its user', async () => {
    const held = await refund({ amount: 5000, mark: 'large' });
    expect(Date.parse(held.approval.expiresAt) - Date.parse(held.createdAt)).toBeGreaterThan(7 * 3_600_000);
    for (const outsider of [people.sam, people.lee, toolgate.admin])
      expect((await refusalOf(toolgate.decide(held, 'approve', outsider))).code).toBe('forbidden');

    expect(await approve(held, 'alex')).toMatchObject({
      status: 'pending',
      needs: [{ count: 2 }],
      decisions: [{ by: 'alex' }],
    });
    for (const again of ['alex', 'Alex']) expect((await refusalOf(approve(held, again))).code).toBe('already_decided');
    expect([(await agent.getCall(held.id)).status, timesRun(toolgate, 'large')]).toEqual(['awaiting_approval', 0]);

    expect((await approve(held, 'kim')).status).toBe('approved');
    expect((await receiptOf(held)).approval.decisions.map(({ by }) => by)).toEqual(['alex', 'kim']);
    expect(timesRun(toolgate, 'large')).toBe(1);
  });

  test('racing approvals count each person once', async () => {
    const held = await refund({ amount: 5000, mark: 'raced' });
    const tries = await Promise.allSettled(Array.from({ length: 20 }, (_, n) => approve(held, n % 2 ? 'alex' : 'kim')));

    expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(2);
    expect((await receiptOf(held)).approval.decisions.map(({ by }) => by).toSorted()).toEqual(['alex', 'kim']);
    expect(timesRun(toolgate, 'raced')).toBe(1);
  });

  test('one denial ends it, also after an approval', async () => {
    const held = await refund({ amount: 5000 });
    await approve(held, 'alex');
    expect((await toolgate.decide(held, 'deny', people.kim)).status).toBe('denied');
    expect((await receiptOf(held)).approval.decisions.map(({ decision }) => decision)).toEqual(['approve', 'deny']);
  });

  test.for([
    ['no amount', 'mcp_fx_pay', {}],
    ["a rule's approve", 'mcp_fx_pay', { amount: 1, currency: 'EUR' }],
    ['forceApproval', 'mcp_strict_send', {}],
    ['critical risk', 'mcp_strict_write', {}],
  ])('with %s, it is never automatic', async ([, tool, args]) => {
    expect((await agent.call({ tool, arguments: args })).status).toBe('awaiting_approval');
  });

  test.for([[-1], ['1'], [null], [[1]]])('the amount %j is invalid', async ([amount]) => {
    expect((await refusalOf(refund({ amount }))).code).toBe('invalid_arguments');
  });

  test("an admin's auto rule does not pass the file's route", async () => {
    const admin = await toolgate.as('admin', 'pat');
    await admin.putConfig('auto', 'everything', { tools: ['*'] });
    expect((await refund({ amount: 5000 })).status).toBe('awaiting_approval');
    expect((await agent.call({ tool: 'mcp_fx_send' })).status).toBe('succeeded');
    await admin.deleteConfig('auto', 'everything');
  });

  test("an admin gets past the operator's route neither by a group of an approver's name nor by a higher class", async () => {
    const admin = await toolgate.as('admin', 'mallory');
    await toolgate.admin.putConfig('routes', 'named', {
      tools: ['mcp_fx_write'],
      classes: ['shared-write'],
      approvers: ['sam'],
    });
    await admin.putConfig('groups', 'sam', { members: ['mallory'] });
    await admin.bindTool('fx', { tool: 'write', class: 'publication' });
    const held = await agent.call({ tool: 'mcp_fx_write' });

    expect((await refusalOf(toolgate.decide(held, 'approve', admin))).code).toBe('forbidden');
    expect((await approve(held, 'sam')).status).toBe('approved');
  });

  test('a route that is added while a call is held must be met too', async () => {
    const held = await agent.call({ tool: 'mcp_fx_send', arguments: { mark: 'rerouted' } });
    await toolgate.admin.putConfig('routes', 'external', { classes: ['external'], approvers: ['kim'] });
    await approve(held, 'sam');
    expect(await agent.ended(held)).toMatchObject({ status: 'denied', error: { code: 'policy_denied' } });
    expect(timesRun(toolgate, 'rerouted')).toBe(0);
    await toolgate.admin.deleteConfig('routes', 'external');
  });

  test('once the budget is used up, small ones stop too, and nobody is asked about large ones', async () => {
    const [{ used, limit }] = (await toolgate.admin.listBudgets()).items;
    expect(used).toBe(4999 + 2 + 5000 + 5000);
    const held = await refund({ amount: limit - used - 10 });
    await approve(held, 'alex').then(() => approve(held, 'kim'));
    await agent.ended(held);

    for (const amount of [11, 5000]) expect((await refusalOf(refund({ amount }))).code).toBe('budget_exhausted');
    expect((await refund({ amount: 10 })).status).toBe('succeeded');
  });
});

describe('approve --for', () => {
  const send = (by) => by.call({ tool: 'mcp_fx_send', arguments: { at: Math.random() } });
  const approveFor = (call, duration, by = people.sam) =>
    by.decide(call.approval.id, { decision: 'approve', requestHash: call.requestHash, for: duration });

  test('covers that caller and tool alone, is logged, and can be ended', async () => {
    const writer = await toolgate.as('agent', 'writer');
    const { code, stdout } = await toolgate.cli(['approve', (await send(writer)).approval.id, '--for', '1h'], {
      env: { TOOLGATE_KEY: people.sam.key },
    });
    const [timed] = (await people.sam.listTimedApprovals()).items;
    expect([code, stdout]).toEqual([0, expect.stringContaining(`revoke ${timed.id}`)]);

    const { receipt } = await send(writer);
    expect((await toolgate.admin.getReceipt(receipt.id)).approval.decisions).toMatchObject([
      { by: 'sam', via: timed.id },
    ]);
    const unlike = [
      await send(await toolgate.as('agent', 'writer', { user: 'lee' })),
      await send(await toolgate.as('agent', 'reader')),
      await writer.call({ tool: 'mcp_fx_send', arguments: { currency: 'EUR' } }),
    ];
    expect(unlike.map(({ status }) => status)).toEqual(Array(3).fill('awaiting_approval'));

    await people.kim.revokeTimedApproval(timed.id);
    expect((await send(writer)).status).toBe('awaiting_approval');
    const { entries } = await exportOf(toolgate.admin);
    expect(
      entries.filter(({ action }) => action?.startsWith('timed-')).map(({ action, by }) => `${action} ${by}`),
    ).toEqual(['timed-approval.create sam', 'timed-approval.revoke kim']);
  });

  test("ends with its time, and with its maker's key", async () => {
    const [brief, orphaned] = [await toolgate.as('agent', 'brief'), await toolgate.as('agent', 'orphaned')];
    const leaver = await toolgate.as('approver', 'leaver');
    await approveFor(await send(brief), '1s');
    await approveFor(await send(orphaned), '1h', leaver);
    expect((await send(orphaned)).status).toBe('succeeded');

    await toolgate.admin.revokeKey(leaver.keyId);
    expect((await send(orphaned)).status).toBe('awaiting_approval');
    await expect.poll(async () => (await send(brief)).status).toBe('awaiting_approval');
  });

  test('is never given for spend, production or forceApproval, and then nothing is decided', async () => {
    const calls = [
      await refund({ amount: 0, currency: 'EUR' }),
      await send(await toolgate.as('agent', 'deployer')),
      await agent.call({ tool: 'mcp_strict_send' }),
    ];
    for (const call of calls) {
      expect((await refusalOf(approveFor(call, '1h', people.kim))).code).toBe('invalid_request');
      expect((await toolgate.admin.getApproval(call.approval.id)).decisions).toEqual([]);
    }
  });
});

test('maxPending caps what one caller can leave for people', async () => {
  const eager = await toolgate.as('agent', 'eager');
  const tries = await Promise.allSettled(Array.from({ length: 33 }, () => eager.call({ tool: 'mcp_fx_send' })));
  expect(tries.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(3).fill('rate_limited'));
});
