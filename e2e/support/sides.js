import { expect } from 'vitest';
import { Cluster } from './cluster.js';
import { freePort } from './ports.js';
import { ADMIN_KEY, spawnServer } from './server-process.js';
import { Toolgate } from './toolgate.js';

/** The same installation, reached at another port. */
function at(toolgate, port) {
  const side = Object.assign(Object.create(toolgate), { url: `http://127.0.0.1:${port}` });
  return Object.assign(side, { admin: side.client(ADMIN_KEY) });
}

/** Each gateway knows only its own executor, so that a test decides which replica sees what. */
async function splitSides(toolgate) {
  const cluster = await Cluster.plan(toolgate);
  const { gateway: gateways, 'executor-host': executors } = cluster.replicas;
  gateways.forEach((gateway, n) => (gateway.env = { TOOLGATE_EXECUTOR_ADDRESS: `127.0.0.1:${executors[n].port}` }));
  toolgate.process = await cluster.start();
  return gateways.map(({ port }, n) =>
    Object.assign(at(toolgate, port), {
      executor: () => executors[n].process,
      startExecutor: () => cluster.launch(executors[n]),
    }),
  );
}

/** The first to start owns the stdio servers. */
async function serveSides(toolgate) {
  const servers = [];
  toolgate.process = { stop: (signal) => Promise.all(servers.map((server) => server.stop(signal))) };
  const sides = [];
  for (const [n, port] of [toolgate.port, await freePort()].entries()) {
    const args = ['--config', toolgate.configFile, '--data', `${toolgate.data}-${n}`, '--port', String(port)];
    const startExecutor = async () => (servers[n] = await spawnServer(args, toolgate.env));
    await startExecutor();
    sides.push(Object.assign(at(toolgate, port), { executor: () => servers[n], startExecutor }));
  }
  return sides;
}

export const SET_UPS = ['four services', 'two `toolgate serve`'];

/** Two ways into one installation, which share no gateway and no executor. */
export async function startSides(setUp, config, env) {
  const isSplit = setUp === SET_UPS[0];
  const toolgate = await Toolgate.prepare(env, { isSplit });
  toolgate.writeConfig(config);
  return (isSplit ? splitSides : serveSides)(toolgate);
}

export async function untilReady(toolgate) {
  const status = () => toolgate.request('GET', '/readyz').then((answer) => answer.status, String);
  await expect.poll(status).toBe(200);
}
