import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cli = join(root, 'bin/toolgate.js');

export const ADMIN_KEY = 'operator-key-that-is-only-for-the-tests';
export const MASTER_KEY = Buffer.alloc(32, 7).toString('base64');

/** None of the developer's own Toolgate settings, and the real MCP servers on PATH. */
export function cleanEnvironment(extra) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TOOLGATE_'));
  return {
    ...Object.fromEntries(inherited),
    PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}`,
    ...extra,
  };
}

/** Runs the built `toolgate serve`. Resolves when it is ready, and rejects with its output if it exits first. */
export async function spawnServer(args, env) {
  const child = spawn(process.execPath, [cli, 'serve', ...args], {
    env: cleanEnvironment({ TOOLGATE_ADMIN_KEY: ADMIN_KEY, TOOLGATE_MASTER_KEY: MASTER_KEY, ...env }),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  const exited = once(child, 'close');
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (output += text).includes('Toolgate is ready') && resolve());
    }
    exited.then(([code]) => reject(new Error(`toolgate serve exited with ${code}:\n${output}`)));
  });
  return {
    pid: child.pid,
    output: () => output,
    /** Resolves with the exit code. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
