import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { refusalOf } from '../../support/answers.js';
import { Cluster } from '../../support/cluster.js';
import { effectsServer } from '../../support/effects.js';
import { startPostgres } from '../../support/postgres.js';
import { launch, root } from '../../support/server-process.js';
import { untilReady } from '../../support/sides.js';
import { Toolgate } from '../../support/toolgate.js';

/** One replica of each, none of them started yet. */
async function plan(env) {
  const toolgate = await Toolgate.prepare(env);
  onTestFinished(() => toolgate.remove());
  toolgate.writeConfig({ mcpServers: { fx: effectsServer() } });
  toolgate.process = await Cluster.plan({ ...toolgate, count: 1 });
  return [toolgate, toolgate.process];
}

async function untilAlive({ metricsPort }) {
  const status = () => fetch(`http://127.0.0.1:${metricsPort}/healthz`).then((answer) => answer.status, String);
  await expect.poll(status).toBe(200);
}

test('the services start from the front, and the database last but one', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  await postgres.stop();
  const [toolgate, cluster] = await plan({ TOOLGATE_DATABASE_URL: postgres.url });
  await cluster.open();

  const front = cluster.launchAll('gateway');
  await expect.poll(() => refusalOf(toolgate.admin.listKeys()).catch(String)).toMatchObject({ code: 'unavailable' });
  expect((await toolgate.request('GET', '/readyz')).status).toBe(503);
  front.push(...cluster.launchAll('executor-host'));
  await untilAlive(cluster.replicas['executor-host'][0]);
  await postgres.start();
  await Promise.all(front);
  await untilReady(toolgate);
  await Promise.all(cluster.launchAll('mcp-registry', 'tool-adapter'));

  const agent = await toolgate.as('agent', 'coder');
  await expect.poll(() => agent.call({ tool: 'mcp_fx_echo' }).then(({ status }) => status, String)).toBe('succeeded');
});

test('a gateway with another key is not let in, and says why', async () => {
  const [toolgate, cluster] = await plan();
  const [gateway] = cluster.replicas.gateway;
  gateway.env = { TOOLGATE_EXECUTOR_KEY: 'another-key-that-is-only-for-the-tests' };
  await Promise.all(cluster.launchAll('executor-host', 'mcp-registry'));
  cluster.launch(gateway).catch(() => {});
  await cluster.open();

  await expect.poll(() => gateway.process.output()).toContain('does not hold the same key');
  await expect.poll(() => refusalOf(toolgate.admin.listKeys()).catch(String)).toMatchObject({ code: 'unavailable' });
});

test('nothing of a call can be read on a link', async () => {
  const [toolgate, cluster] = await plan();
  const heard = [];
  const tap = createServer((client) => {
    const target = connect(cluster.replicas['executor-host'][0].port, '127.0.0.1');
    for (const [from, to] of [
      [client, target],
      [target, client],
    ]) {
      from.on('data', (bytes) => heard.push(bytes)).on('error', () => to.destroy());
      from.pipe(to);
    }
  });
  await once(tap.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => tap.close());
  cluster.replicas.gateway[0].env = { TOOLGATE_EXECUTOR_ADDRESS: `127.0.0.1:${tap.address().port}` };
  await cluster.start();

  const text = 'for the tool alone '.repeat(5000);
  const call = await (await toolgate.as('agent', 'coder')).call({ tool: 'mcp_fx_echo', arguments: { text } });
  expect(call.status).toBe('succeeded');
  expect(Buffer.concat(heard).length).toBeGreaterThan(2 * text.length);
  expect(Buffer.concat(heard).toString('latin1')).not.toMatch(/tool alone|mcp_fx_echo/);
});

test('a service that lacks a setting, or shares a key with another, does not start', async () => {
  const [, { settings }] = await plan();
  const faults = [
    ['gateway', 'TOOLGATE_EXECUTOR_KEY', ''],
    ['gateway', 'TOOLGATE_EXECUTOR_ADDRESS', ''],
    ['executor-host', 'TOOLGATE_MASTER_KEY', ''],
    ['executor-host', 'TOOLGATE_DATABASE_URL', ''],
    ['executor-host', 'TOOLGATE_REGISTRY_KEY', settings['executor-host'].TOOLGATE_ADMIN_KEY],
    ['mcp-registry', 'TOOLGATE_REGISTRY_KEY', ''],
    ['tool-adapter', 'TOOLGATE_ADAPTER_KEY', 'short'],
  ];
  for (const [service, name, value] of faults) {
    const started = launch([join(root, `bin/toolgate-${service}.js`)], { ...settings[service], [name]: value });
    onTestFinished(() => started.stop());
    await expect(started.ready).rejects.toThrow(new RegExp(`exited with 1:.*${name}`, 's'));
  }
});
