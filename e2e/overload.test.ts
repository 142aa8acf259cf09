import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

const MAX_REQUESTS = 32;
const FLOOD = 150;

let toolgate;

beforeAll(async () => {
  const tenant = { mcpServers: { slow: effectsServer(), quick: effectsServer() } };
  const shared = { TOOLGATE_MAX_REQUESTS: String(MAX_REQUESTS) };
  toolgate = await Toolgate.start({ ...tenant, tenants: { other: tenant } }, {}, { shared });
});
afterAll(() => toolgate?.remove());

/** Sends many requests that cannot end yet. `refused` grows with those that are answered all the same. */
function flood(send) {
  const refused = [];
  const all = Array.from({ length: FLOOD }, async (_, n) => {
    const answer = await send(n);
    if (answer.status >= 400) refused.push(answer);
    return answer;
  });
  return { refused, all: Promise.all(all) };
}

const verdicts = (answers) =>
  new Set(answers.map(({ status, body, headers }) => `${status} ${body.code} ${headers.get('retry-after')}`));

test("a slow server's backlog is refused, and holds up no other server or tenant", async () => {
  const agent = await toolgate.as('agent', 'coder');
  const neighbour = await toolgate.as('agent', 'coder', { tenant: 'other' });
  const { refused, all } = flood((mark) =>
    toolgate.request('POST', '/v1/calls', {
      key: agent.key,
      body: { tool: 'mcp_slow_write', arguments: { mark, untilFile: 'go' } },
    }),
  );
  await expect.poll(() => refused.length + toolgate.effects().length).toBe(FLOOD);

  expect(toolgate.effects().length).toBeLessThan(MAX_REQUESTS / 2);
  expect(verdicts(refused)).toEqual(new Set(['429 rate_limited 1']));
  expect((await agent.call({ tool: 'mcp_quick_echo' })).status).toBe('succeeded');
  expect((await neighbour.call({ tool: 'mcp_slow_echo' })).status).toBe('succeeded');

  writeFileSync(join(toolgate.folder, 'go'), '');
  const ran = (await all).filter(({ status }) => status === 200).map(({ body }) => body.request.arguments.mark);
  expect(ran.toSorted()).toEqual(
    toolgate
      .effects()
      .map(({ mark }) => mark)
      .toSorted(),
  );
  expect((await agent.call({ tool: 'mcp_slow_echo' })).status).toBe('succeeded');
});

test('a body of unknown length takes room by its real size', async () => {
  const { key } = await toolgate.as('agent', 'coder');
  const post = (args) =>
    fetch(`${toolgate.url}/v1/calls`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      body: ReadableStream.from([Buffer.from(JSON.stringify({ tool: 'mcp_quick_look', arguments: args }))]),
      duplex: 'half',
    }).then(({ status }) => status);
  const waiting = post({ mark: 'waiting', untilFile: 'chunked' });
  await expect.poll(() => timesRun(toolgate, 'waiting')).toBe(1);

  const beside = () => toolgate.request('GET', '/v1/tools', { key }).then(({ status }) => status);
  expect(await Promise.all([beside(), beside(), beside()])).toEqual([200, 200, 200]);
  expect(await post({ text: 'x'.repeat(MAX_REQUESTS * 64 * 1024) })).toBe(429);
  writeFileSync(join(toolgate.folder, 'chunked'), '');
  expect(await waiting).toBe(200);
});

test("a tenant's flood of waiting requests leaves room for its people and for other tenants", async () => {
  const agent = await toolgate.as('agent', 'coder');
  const approver = await toolgate.as('approver', 'alex');
  const neighbour = await toolgate.as('agent', 'coder', { tenant: 'other' });
  const held = await agent.call({ tool: 'mcp_quick_pay' });
  const { refused, all } = flood(() => toolgate.request('GET', `/v1/calls/${held.id}?wait=60`, { key: agent.key }));
  // Half of each gateway's room, and there may be two.
  await expect.poll(() => refused.length).toBeGreaterThanOrEqual(FLOOD - MAX_REQUESTS);

  expect(verdicts(refused)).toEqual(new Set(['429 rate_limited 1']));
  expect((await neighbour.call({ tool: 'mcp_quick_echo' })).status).toBe('succeeded');
  await toolgate.decide(held, 'approve', approver);
  expect((await all).filter(({ status }) => status < 400).length).toBeGreaterThanOrEqual(MAX_REQUESTS / 2);
});
