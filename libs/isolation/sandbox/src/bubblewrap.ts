import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import type { SandboxCommand, SandboxExit } from '@toolgate/contracts';
import { bubblewrapCommand, type SandboxPlan } from './bubblewrap-command.ts';

function capture(stream: Readable, mostBytes: number): () => string {
  const chunks: Buffer[] = [];
  let room = mostBytes;
  stream.on('data', (chunk: Buffer) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}

/** Runs one script in a sandbox of its own. Its processes share a PID namespace, so none outlives the script. */
export async function runInBubblewrap(
  place: Omit<SandboxPlan, 'script'>,
  { script, timeoutMs, outputBytes, signal }: SandboxCommand,
): Promise<SandboxExit> {
  signal.throwIfAborted();
  const [program = '', ...args] = bubblewrapCommand({ ...place, script });
  // The sandbox can read its first process's environment, so that one is clean too.
  const child = spawn(program, args, {
    env: { PATH: process.env.PATH },
    cwd: '/',
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const stdout = capture(child.stdout, outputBytes);
  const stderr = capture(child.stderr, outputBytes);

  const kill = (): void => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, 'SIGKILL');
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  signal.addEventListener('abort', kill);
  try {
    const [code, killedBy] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
    return { exitCode: code ?? 128 + constants.signals[killedBy], stdout: stdout(), stderr: stderr(), timedOut };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
  }
}
