import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { allPages } from '@toolgate/client';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { query } from './support/postgres.js';
import { ADMIN_KEY, spawnServer } from './support/server-process.js';
import { Toolgate } from './support/toolgate.js';

const mcpServers = { fx: effectsServer(), ungranted: effectsServer(), moved: effectsServer(), ruled: effectsServer() };

let toolgate;
let agent;

beforeAll(async () => {
  toolgate = await Toolgate.start({ mcpServers });
  agent = await toolgate.as('agent', 'coder');
});
afterAll(() => toolgate?.remove());

const onPostgres = (text) => query(toolgate.env.TOOLGATE_DATABASE_URL, text);
/** Another process on the same data folder and store. It is stopped again if it does start. */
const startAnother = async (env) =>
  (await spawnServer(['--data', toolgate.data, '--port', '0'], { ...toolgate.env, ...env })).stop();

test("a pending approval and every answered call's receipt survive kill -9 under load", async () => {
  const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { mark: 'survivor' } });
  const answered = [];
  const callers = Promise.allSettled(
    Array.from({ length: 8 }, async (_, n) => {
      for (;;) answered.push((await agent.call({ tool: n % 2 ? 'mcp_fx_echo' : 'mcp_fx_write' })).receipt.jws);
    }),
  );
  await expect.poll(() => answered.length).toBeGreaterThan(100);
  await toolgate.process.stop('SIGKILL');
  await callers;
  await toolgate.restart();

  const kept = new Set((await allPages((page) => agent.listReceipts(page))).map(({ jws }) => jws));
  expect(answered.filter((jws) => !kept.has(jws))).toEqual([]);
  await toolgate.decide(held);
  expect([(await agent.ended(held)).status, timesRun(toolgate, 'survivor')]).toEqual(['succeeded', 1]);
});

test('an approval is checked again against the config that holds when it is spent', async () => {
  const pay = (server) => agent.call({ tool: `mcp_${server}_pay`, arguments: { mark: 'stale' } });
  const held = await Promise.all(['ungranted', 'moved', 'ruled'].map(pay));
  await toolgate.restart({
    config: {
      mcpServers: {
        ...mcpServers,
        ungranted: effectsServer({ grants: [] }),
        moved: effectsServer({ args: [...mcpServers.moved.args, '--elsewhere'] }),
      },
      rules: [{ name: 'freeze', tools: ['mcp_ruled_pay'], effect: 'deny' }],
    },
  });
  await Promise.all(held.map((call) => toolgate.decide(call)));
  const ended = await Promise.all(held.map((call) => agent.ended(call)));

  expect(ended.map(({ error }) => error?.code)).toEqual(['tool_not_permitted', 'tool_changed', 'policy_denied']);
  expect(timesRun(toolgate, 'stale')).toBe(0);
});

// oxlint-disable-next-line vitest/no-conditional-tests -- a test cannot query the embedded store, and CI fails on skips
if (inject('store') === 'postgres') {
  test('applying the same config again makes no revision', async () => {
    const revisions = () => onPostgres('SELECT tenant, revision FROM config_revisions ORDER BY revision');
    const before = await revisions();
    await toolgate.restart();

    expect(before).not.toEqual([]);
    expect(await revisions()).toEqual(before);
  });
}

test('secrets, keys, arguments and results are stored nowhere as plain text', async () => {
  await toolgate.admin.putSecret('token', 'plain-secret-value');
  const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { text: 'plain-argument' }, runId: 'plain-run' });
  await toolgate.decide(held);
  await agent.ended(held);
  await toolgate.process.stop();

  const stored = readdirSync(toolgate.data, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  if (toolgate.env.TOOLGATE_DATABASE_URL) {
    const tables = await onPostgres(`SELECT relid::regclass::text AS name FROM pg_stat_user_tables`);
    for (const { name } of tables)
      stored.push(Buffer.from(JSON.stringify(await onPostgres(`SELECT entry::text FROM ${name} entry`))));
  }
  // Postgres prints bytes as hex. The run's name is no secret, and shows that the search finds what is there.
  const isStored = (text) =>
    stored.some((bytes) => bytes.includes(text) || bytes.includes(Buffer.from(text).toString('hex')));
  expect(['plain-run', 'plain-secret-value', 'plain-argument', agent.key, ADMIN_KEY].filter(isStored)).toEqual([
    'plain-run',
  ]);
});

test('a wrong master key stops the start, and says which variable to set', async () => {
  await toolgate.process.stop();
  await expect(startAnother({ TOOLGATE_MASTER_KEY: Buffer.alloc(32, 9).toString('base64') })).rejects.toThrow(
    /exited with 1:[^]*not the one that this store was made with. Set TOOLGATE_MASTER_KEY/,
  );
});
