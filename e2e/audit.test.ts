import { afterAll, beforeAll, expect, test } from 'vitest';
import { effectsServer } from './support/effects.js';
import { verify } from './support/log.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let auditor;

const TOOL_ERROR = { reply: { result: { content: [], isError: true } } };

beforeAll(async () => {
  const mcpServers = { fx: effectsServer() };
  toolgate = await Toolgate.start({
    mcpServers,
    tenants: { brief: { mcpServers, audit: { retention: { default: '1s', gated: '1h' } } } },
  });
  auditor = await toolgate.as('auditor', 'audrey');
});
afterAll(() => toolgate?.remove());

test('paging gives each receipt once while new ones keep coming', async () => {
  const agent = await toolgate.as('agent', 'pager');
  const echo = () => agent.call({ tool: 'mcp_fx_echo' });
  const before = await Promise.all(Array.from({ length: 25 }, echo));
  const seen = [];
  for (let page = { nextCursor: undefined }; page.nextCursor !== null; await echo()) {
    page = await auditor.listReceipts({ agent: 'pager', limit: 4, cursor: page.nextCursor });
    seen.push(...page.items.map(({ id }) => id));
  }
  expect(seen.toSorted()).toEqual(before.map(({ receipt }) => receipt.id).toSorted());
});

test('the CSV holds every match, past one page, and names stay text', async () => {
  const agent = await toolgate.as('agent', '=HYPERLINK("x","y")', { user: '007' });
  for (let batch = 0; batch < 11; batch++)
    await Promise.all(Array.from({ length: 91 }, () => agent.call({ tool: 'mcp_fx_echo', runId: 'Zoë' })));
  const response = await auditor.exportReceipts({ user: '007' });
  expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
  const csv = Buffer.from(await response.arrayBuffer()).toString();
  const [header, ...rows] = csv.split('\r\n');
  expect(header).toMatch(/^\uFEFFid,callId,startedAt,endedAt,tenant,agent,user,runId,/);
  expect(rows.pop()).toBe('');
  expect(new Set(rows).size).toBe(1001);
  expect(rows[0]).toContain(
    `,default,"'=HYPERLINK(""x"",""y"")",'007,Zoë,development,mcp_fx_echo,read,low,succeeded,,,,`,
  );
  expect((await toolgate.cli(['receipts', '--csv', '--user', '007'])).stdout).toBe(csv);
});

test('reliability counts outcomes and takes percentiles from the receipts', async () => {
  const agent = await toolgate.as('agent', 'measured');
  for (const args of [{}, {}, {}, TOOL_ERROR]) await agent.call({ tool: 'mcp_fx_write', arguments: args });
  const held = await agent.call({ tool: 'mcp_fx_pay' });
  const { decisions } = await toolgate.decide(held, 'deny');
  const waitMs = Date.parse(decisions[0].at) - Date.parse(held.createdAt);
  const durations = (await auditor.listReceipts({ agent: 'measured', tool: 'mcp_fx_write' })).items
    .map(({ usage }) => usage.durationMs)
    .toSorted((a, b) => a - b);
  const none = { succeeded: 0, failed: 0, denied: 0, expired: 0, cancelled: 0, uncertain: 0 };

  expect((await auditor.reliability({ agent: 'measured' })).items).toEqual([
    {
      name: 'mcp_fx_pay',
      calls: 1,
      outcomes: { ...none, denied: 1 },
      rates: { ...none, denied: 1 },
      durationMs: null,
      approvalWaitMs: { p50: waitMs, p95: waitMs },
      cost: null,
    },
    {
      name: 'mcp_fx_write',
      calls: 4,
      outcomes: { ...none, succeeded: 3, failed: 1 },
      rates: { ...none, succeeded: 0.75, failed: 0.25 },
      durationMs: { p50: durations[1], p95: durations[3] },
      approvalWaitMs: null,
      cost: null,
    },
  ]);
  expect((await auditor.reliability({ by: 'agent' })).items.find(({ name }) => name === 'measured')).toMatchObject({
    calls: 5,
    rates: { succeeded: 0.6 },
  });
  expect((await auditor.reliability({ agent: 'measured', to: held.createdAt })).items.map(({ name }) => name)).toEqual([
    'mcp_fx_write',
  ]);
  expect((await toolgate.cli(['reliability', '--agent', 'measured'])).stdout).toMatch(/mcp_fx_write +4 +75% +25%/);
});

test("an auditor reads a call's arguments and result until an admin erases them, and the log is unharmed", async () => {
  const agent = await toolgate.as('agent', 'coder');
  const call = await agent.call({ tool: 'mcp_fx_echo', arguments: { name: 'personal' } });
  expect(await auditor.getCall(call.id)).toEqual(call);
  expect((await toolgate.cli(['calls', 'erase', call.id])).code).toBe(0);

  const { result: _result, ...kept } = call;
  expect(await auditor.getCall(call.id)).toEqual({ ...kept, request: { ...call.request, arguments: null } });
  expect((await auditor.listEntries({ limit: 1 })).items).toMatchObject([
    { action: 'call.erase', details: { callId: call.id } },
  ]);
  expect((await verify(toolgate, { receipt: call.receipt.jws })).code).toBe(0);
  await expect(toolgate.admin.eraseCall((await agent.call({ tool: 'mcp_fx_pay' })).id)).rejects.toMatchObject({
    code: 'invalid_request',
  });
});

test("payloads expire by their tenant's retention, gated ones later, and an unsettled one not at all", async () => {
  const [agent, elsewhere] = [
    await toolgate.as('agent', 'coder', { tenant: 'brief' }),
    await toolgate.as('agent', 'coder'),
  ];
  const kept = await elsewhere.call({ tool: 'mcp_fx_echo' });
  const gated = await agent.cancelCall((await agent.call({ tool: 'mcp_fx_pay' })).id);
  const unsettled = await agent.call({ tool: 'mcp_fx_write', arguments: { crash: true } });
  const plain = await agent.call({ tool: 'mcp_fx_echo' });
  const argumentsOf = async ({ id }, client = agent) => (await client.getCall(id)).request.arguments;

  await expect.poll(() => argumentsOf(plain)).toBeNull();
  expect([await argumentsOf(gated), await argumentsOf(unsettled), await argumentsOf(kept, elsewhere)]).toEqual([
    {},
    { crash: true },
    {},
  ]);
  expect((await agent.getCall(plain.id)).receipt).toEqual(plain.receipt);
});
