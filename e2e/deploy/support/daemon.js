import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Starts a server that inherits only PATH. */
export function startDaemon(program, args, { env, cwd } = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  let hasEnded = false;
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  child.on('error', (error) => (output += error.message));
  const ended = new Promise((resolve) =>
    child.on('close', (code) => {
      hasEnded = true;
      resolve(code);
    }),
  );
  return {
    pid: child.pid,
    ended,
    output: () => output,
    /** Waits until `isReady` gives something true. Rejects with the output if the server ends or never gets there. */
    async until(isReady) {
      const deadline = Date.now() + 80_000;
      while (!(await Promise.resolve(isReady()).catch(() => false))) {
        if (hasEnded || Date.now() > deadline) throw new Error(`${program} ${args[0]} is not ready:\n${output}`);
        await sleep(100);
      }
    },
    /** Resolves with the exit code. */
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}
