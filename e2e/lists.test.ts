import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { idsOf, refusalOf } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let coder;
let coderForSam;
let auditor;
/** The default tenant's whole history, oldest first. */
const calls = {};

/** Calls are ordered by the millisecond, so each gets one of its own. */
async function record(name, making) {
  calls[name] = await making;
  const now = Date.now();
  await vi.waitUntil(() => Date.now() > now + 1, { timeout: 30_000 });
}

async function decided(agent, call, decision, approver) {
  const held = await agent.call(call);
  await toolgate.decide(held, decision, approver);
  return agent.ended(held);
}

beforeAll(async () => {
  toolgate = await Toolgate.start({
    agents: { releaser: { environment: 'production' } },
    mcpServers: { fx: effectsServer() },
    tenants: { busy: { mcpServers: { fx: effectsServer() } } },
  });
  coder = await toolgate.as('agent', 'coder');
  coderForSam = await toolgate.as('agent', 'coder', { user: 'sam' });
  auditor = await toolgate.as('auditor', 'kim');
  const releaser = await toolgate.as('agent', 'releaser');
  const alex = await toolgate.as('approver', 'alex');

  await record('read', coder.call({ tool: 'mcp_fx_look' }));
  await record('written', coderForSam.call({ tool: 'mcp_fx_write', runId: 'job' }));
  await record('approved', decided(releaser, { tool: 'mcp_fx_write' }, 'approve', alex));
  await record('denied', decided(coder, { tool: 'mcp_fx_pay' }, 'deny', alex));
  await record('pending', coder.call({ tool: 'mcp_fx_pay' }));
});
afterAll(() => toolgate?.remove());

const namesOf = ({ items }) =>
  items.map((item) => Object.keys(calls).find((name) => calls[name].id === (item.callId ?? item.id)));

describe('calls and receipts', () => {
  test.each([
    [{}, ['pending', 'denied', 'approved', 'written', 'read']],
    [{ agent: 'coder' }, ['pending', 'denied', 'written', 'read']],
    [{ user: 'sam' }, ['written']],
    [{ runId: 'job' }, ['written']],
    [{ tool: 'mcp_fx_write' }, ['approved', 'written']],
    [{ tool: 'mcp_fx_%' }, []],
    [{ status: 'denied' }, ['denied']],
    [{ status: 'awaiting_approval' }, ['pending']],
    [{ class: 'shared-write' }, ['written']],
    [{ class: 'production' }, ['approved']],
    [{ environment: 'production' }, ['approved']],
    [{ approvedBy: 'alex' }, ['approved']],
    [{ agent: 'coder', status: 'succeeded' }, ['written', 'read']],
    [{ callId: 'call_none' }, []],
  ])('filtered by %j are %j', async (filter, names) => {
    expect(namesOf(await auditor.listCalls(filter))).toEqual(names);
    expect(namesOf(await auditor.listReceipts(filter))).toEqual(names.filter((name) => name !== 'pending'));
  });

  test('are found by callId', async () => {
    expect(namesOf(await auditor.listCalls({ callId: calls.written.id }))).toEqual(['written']);
    expect(namesOf(await auditor.listReceipts({ callId: calls.written.id }))).toEqual(['written']);
  });

  test('are cut by time, with from inclusive and to exclusive', async () => {
    const [from, to] = await Promise.all([calls.written, calls.denied].map((c) => auditor.getReceipt(c.receipt.id)));
    const ended = await auditor.listReceipts({ from: from.endedAt, to: to.endedAt });
    const started = await auditor.listCalls({ from: calls.written.createdAt, to: calls.denied.createdAt });

    expect(namesOf(ended)).toEqual(['approved', 'written']);
    expect(namesOf(started)).toEqual(['approved', 'written']);
  });

  test.each(['listCalls', 'listReceipts'])('an agent gets only its own from %s, whatever it asks', async (list) => {
    expect(namesOf(await coderForSam[list]())).toEqual(['written']);
    expect(namesOf(await coder[list]({ status: 'succeeded' }))).toEqual(['read']);
    for (const filter of [{ agent: 'releaser' }, { user: 'sam' }, { callId: calls.written.id }])
      expect(namesOf(await coder[list](filter))).toEqual([]);
  });

  test.each(['written', 'approved'])("an agent cannot read another caller's %s call by its id", async (name) => {
    expect((await refusalOf(coder.getCall(calls[name].id))).code).toBe('not_found');
    expect((await refusalOf(coder.getReceipt(calls[name].receipt.id))).code).toBe('not_found');
  });
});

test.each([
  [undefined, ['pending', 'denied', 'approved']],
  ['pending', ['pending']],
  ['approved', ['approved']],
  ['denied', ['denied']],
  ['expired', []],
])('approvals with status %s are %j', async (status, names) => {
  expect(namesOf(await auditor.listApprovals({ status }))).toEqual(names);
});

describe('paging', () => {
  let admin;
  let agent;
  const twelve = (tool) => Promise.all(Array.from({ length: 12 }, () => agent.call({ tool })));

  beforeAll(async () => {
    admin = await toolgate.as('admin', 'robin', { tenant: 'busy' });
    agent = await toolgate.as('agent', 'coder', { tenant: 'busy' });
    await Promise.all([twelve('mcp_fx_echo'), twelve('mcp_fx_pay')]);
  });

  async function pagesOf(list, limit, afterEach) {
    const pages = [];
    for (let cursor; cursor !== null; cursor = pages.at(-1).nextCursor) {
      pages.push(await list({ limit, cursor }));
      await afterEach?.();
    }
    return pages;
  }

  test.each([
    ['listCalls', 10, [10, 10, 4]],
    ['listReceipts', 4, [4, 4, 4]],
    ['listApprovals', 5, [5, 5, 2]],
    ['listKeys', 1, [1, 1]],
  ])('%s with a limit of %i gives every item once, in pages of %j', async (list, limit, sizes) => {
    const pages = await pagesOf((page) => admin[list](page), limit);

    expect(pages.map(({ items }) => items.length)).toEqual(sizes);
    expect(pages.flatMap(idsOf)).toEqual(idsOf(await admin[list]()));
  });

  test.each(['listCalls', 'listReceipts'])('%s neither repeats nor skips while calls arrive', async (list) => {
    const before = idsOf(await admin[list]());
    const arrive = () => agent.call({ tool: 'mcp_fx_echo' });

    expect((await pagesOf((page) => admin[list](page), 5, arrive)).flatMap(idsOf)).toEqual(before);
  });
});
