import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { mcpCaller } from './callers.js';
import { openConnection } from './connection.js';
import { freePort } from './test-support.js';

const require = createRequire(import.meta.url);
const { version, bin } = require('mcp-proxy/package.json');
const START_TIMEOUT_MS = 60_000;

/** Its fastest mode for 2025 clients: a session rather than a new server a request, and nothing kept for replay. */
const MODE = ['--server', 'stream', '--no-eventStore', '--no-modern'];
export const MCP_PROXY = `mcp-proxy ${version} with sessions (${MODE.join(' ')})`;

/** The baseline, which checks and records nothing. */
export async function startMcpProxy({ onCleanUp }) {
  const port = await freePort();
  const echoServer = [process.execPath, fileURLToPath(new URL('echo-server.js', import.meta.url))];
  const child = spawn(
    process.execPath,
    [
      require.resolve(`mcp-proxy/${bin['mcp-proxy']}`),
      '--host',
      '127.0.0.1',
      '--port',
      port,
      ...MODE,
      '--',
      ...echoServer,
    ],
    { stdio: ['ignore', 'ignore', 'inherit'] },
  );
  const exited = once(child, 'exit');
  onCleanUp(() => {
    child.kill('SIGKILL');
    return exited;
  });

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isListening(port))) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error('mcp-proxy did not start');
    await sleep(50);
  }
  return { name: 'mcp-proxy', port, caller: (connection) => mcpCaller(connection, { tool: 'echo' }) };
}

async function isListening(port) {
  const connection = await openConnection(port).catch(() => undefined);
  connection?.close();
  return connection !== undefined;
}
