import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { Redis } from 'ioredis';
import { freePort } from './ports.js';

/** A Redis server of its own on loopback, which keeps nothing when it stops. */
export async function startRedis() {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  let server;

  const redis = {
    url,
    pid: () => server.pid,
    async command(...words) {
      const client = new Redis(url, { retryStrategy: () => 50, maxRetriesPerRequest: 400 }).on('error', () => {});
      return client.call(...words).finally(() => client.disconnect());
    },
    async start() {
      const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--appendonly', 'no'];
      server = spawn('redis-server', args, { cwd: tmpdir(), stdio: 'ignore' });
      await redis.command('PING');
    },
    async stop() {
      if (server.exitCode !== null || server.signalCode !== null) return;
      server.kill('SIGKILL');
      await once(server, 'exit');
    },
  };
  await redis.start();
  return redis;
}
