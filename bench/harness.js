import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';

const stopping = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort(new Error('Stopped.')));
export const stopped = stopping.signal;

/** Runs a benchmark in a folder of its own, and cleans up after it however it ends. */
export async function runBenchmark(dir, benchmark) {
  const folder = mkdtempSync(join(dir, 'toolgate-bench-'));
  const cleanUps = [() => rmSync(folder, { recursive: true, force: true })];
  // Under root, Postgres runs as another user, who must be able to pass through.
  chmodSync(folder, 0o711);
  console.log(`Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model}), data in ${dir}`);
  try {
    await benchmark({ folder, onCleanUp: (cleanUp) => cleanUps.unshift(cleanUp) });
  } catch (error) {
    console.error(stopped.aborted ? 'Stopped.' : error);
    process.exitCode = 1;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
