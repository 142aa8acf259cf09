import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refusalOf } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;

const effectsOf = (id) => toolgate.effects().filter((effect) => effect.id === id);

async function mcpClient(headers) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${agent.key}`, ...headers } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', toolgate.url), { requestInit }));
  return client;
}

beforeAll(async () => {
  toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } });
  agent = await toolgate.as('agent', 'coder');
});
afterAll(() => toolgate?.remove());

describe('an idempotency key', () => {
  test.each(['look', 'write'])(
    'makes 40 racing requests to %s one call, with one effect and one receipt',
    async (tool) => {
      const request = {
        tool: `mcp_fx_${tool}`,
        arguments: { id: `race-${tool}`, delayMs: 100 },
        runId: `race-${tool}`,
      };
      const calls = await Promise.all(Array.from({ length: 40 }, () => agent.call(request, { idempotencyKey: tool })));
      expect(calls[0].status).toBe('succeeded');
      expect(calls).toEqual(Array(40).fill(calls[0]));
      expect(effectsOf(`race-${tool}`)).toHaveLength(1);
      expect((await agent.listReceipts({ runId: request.runId })).items).toHaveLength(1);
    },
  );

  test('makes racing gated requests one approval', async () => {
    const repeat = () => agent.call({ tool: 'mcp_fx_pay', arguments: { id: 'gated' } }, { idempotencyKey: 'gated' });
    const held = await Promise.all(Array.from({ length: 20 }, repeat));
    expect(new Set(held.map((call) => call.approval.id)).size).toBe(1);
    await toolgate.decide(held[0]);
    await agent.ended(held[0]);
    expect(await repeat()).toMatchObject({ id: held[0].id, status: 'succeeded' });
    expect(effectsOf('gated')).toHaveLength(1);
  });

  test('is refused for another tool, arguments or run, also in a race', async () => {
    const request = { tool: 'mcp_fx_write', arguments: { id: 'first', n: 1 } };
    const first = await agent.call(request, { idempotencyKey: 'k' });
    for (const change of [{ tool: 'mcp_fx_look' }, { arguments: { id: 'first', n: 2 } }, { runId: 'other' }]) {
      expect(await refusalOf(agent.call({ ...request, ...change }, { idempotencyKey: 'k' }))).toMatchObject({
        status: 422,
        code: 'idempotency_mismatch',
      });
    }
    expect((await agent.call({ ...request, arguments: { n: 1, id: 'first' } }, { idempotencyKey: 'k' })).id).toBe(
      first.id,
    );

    const rivals = Array.from({ length: 10 }, (_, n) =>
      agent.call({ tool: 'mcp_fx_write', arguments: { id: 'rivals', n } }, { idempotencyKey: 'rivals' }),
    );
    const outcomes = (await Promise.allSettled(rivals)).map(({ value, reason }) => value?.status ?? reason.code);
    expect(outcomes.toSorted()).toEqual([...Array(9).fill('idempotency_mismatch'), 'succeeded']);
    expect(effectsOf('rivals')).toHaveLength(1);
  });

  test("belongs to a caller: it outlives the caller's keys and a crash, and is nobody else's", async () => {
    const call = (client) =>
      client.call({ tool: 'mcp_fx_write', arguments: { id: 'mine' } }, { idempotencyKey: 'shared' });
    const first = await call(agent);
    await toolgate.restart({ signal: 'SIGKILL' });
    expect(await call(await toolgate.as('agent', 'coder'))).toEqual(first);
    expect((await call(await toolgate.as('agent', 'coder', { user: 'sam' }))).id).not.toBe(first.id);
    expect((await call(await toolgate.as('agent', 'other'))).id).not.toBe(first.id);
    expect(effectsOf('mine')).toHaveLength(3);
  });

  test('joins a refused call and an uncertain one too', async () => {
    const hidden = () => refusalOf(agent.call({ tool: 'hidden' }, { idempotencyKey: 'refused' }));
    expect((await hidden()).call).toEqual((await hidden()).call);
    const crash = () =>
      agent.call({ tool: 'mcp_fx_write', arguments: { id: 'crash', crash: true } }, { idempotencyKey: 'crash' });
    const first = await crash();
    expect(first.status).toBe('uncertain');
    expect(await crash()).toEqual(first);
    expect(effectsOf('crash')).toHaveLength(1);
  });

  test.each(['mcp', 'müller-注文'])('%s travels in _meta over MCP, and is the same key over HTTP', async (key) => {
    const client = await mcpClient();
    const params = { name: 'mcp_fx_write', arguments: { id: key }, _meta: { 'toolgate/idempotencyKey': key } };
    const [first, second] = await Promise.all([
      client.callTool(params),
      client.callTool(params, { onprogress: () => {} }),
    ]);
    expect(second).toEqual(first);
    expect((await agent.call({ tool: params.name, arguments: params.arguments }, { idempotencyKey: key })).id).toBe(
      first._meta['toolgate/call'].id,
    );
    expect(effectsOf(key)).toHaveLength(1);
    await client.close();
  });
});

describe('a fencing token', () => {
  const call = (runId, fencingToken, tool = 'mcp_fx_write') =>
    agent.call({ tool, arguments: { id: runId, fencingToken }, runId, fencingToken });

  test.each(['mcp_fx_write', 'mcp_fx_look'])('makes a lower or missing one stale, for %s', async (tool) => {
    for (const token of [undefined, 5, 5, 7]) expect((await call(tool, token, tool)).status).toBe('succeeded');
    for (const token of [6, 0, undefined]) {
      expect(await refusalOf(call(tool, token, tool))).toMatchObject({
        status: 409,
        code: 'stale_fencing_token',
        call: { status: 'denied', receipt: expect.anything() },
      });
    }
    expect(effectsOf(tool).map((effect) => effect.fencingToken)).toEqual([undefined, 5, 5, 7]);
    expect((await agent.getRun(tool)).fencingToken).toBe(7);
    expect((await call(`${tool} elsewhere`, 1, tool)).status).toBe('succeeded');
  });

  test.each([1, undefined])("is checked again when a held call's approval is spent (token %s)", async (token) => {
    const runId = `held ${token}`;
    const held = await call(runId, token, 'mcp_fx_pay');
    await call(runId, 2, 'mcp_fx_echo');
    await toolgate.decide(held);
    expect(await agent.ended(held)).toMatchObject({ status: 'denied', error: { code: 'stale_fencing_token' } });
    expect(effectsOf(runId)).toEqual([]);
  });

  test('holds for a run that is named in a header as it does in a body', async () => {
    await call('café', 5);
    const stale = (encoding) =>
      toolgate.request('POST', '/v1/calls', {
        key: agent.key,
        body: { tool: 'mcp_fx_write', fencingToken: 1 },
        headers: { 'toolgate-run': Buffer.from('café', encoding).toString('latin1') },
      });
    expect((await stale('utf8')).body.code).toBe('stale_fencing_token');
    expect((await stale('latin1')).body.detail).toBe('Toolgate-Run must be UTF-8 text.');
  });

  describe('on a repeat with the same idempotency key', () => {
    const keyed = (runId, fencingToken, tool = 'mcp_fx_write') =>
      agent.call({ tool, arguments: { id: runId }, runId, fencingToken }, { idempotencyKey: runId });

    test('fences the old worker off', async () => {
      const first = await keyed('joined', 1);
      expect(await keyed('joined', 2)).toEqual(first);
      expect((await refusalOf(call('joined', 1))).code).toBe('stale_fencing_token');
    });

    test('takes a held call over', async () => {
      const held = await keyed('handed over', 1, 'mcp_fx_pay');
      expect((await keyed('handed over', 2, 'mcp_fx_pay')).id).toBe(held.id);
      await toolgate.decide(held);
      expect([(await agent.ended(held)).status, effectsOf('handed over').length]).toEqual(['succeeded', 1]);
    });

    test("runs the action once, though the old worker's refusal had the key", async () => {
      await call('freed', 2, 'mcp_fx_echo');
      const refused = await refusalOf(keyed('freed', 1));
      expect((await refusalOf(keyed('freed', 1))).call.id).toBe(refused.call.id);
      const repeats = await Promise.all(Array.from({ length: 10 }, () => keyed('freed', 2)));
      expect(repeats).toEqual(Array(10).fill({ ...repeats[0], status: 'succeeded' }));
      expect(effectsOf('freed')).toHaveLength(1);
    });
  });

  test('travels in _meta over MCP', async () => {
    const client = await mcpClient({ 'toolgate-run': 'fenced over mcp' });
    const withToken = (token) => client.callTool({ name: 'mcp_fx_echo', _meta: { 'toolgate/fencingToken': token } });
    expect((await withToken(3)).isError).toBeUndefined();
    expect(await withToken(2)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('stale_fencing_token') }],
    });
    await client.close();
  });
});
