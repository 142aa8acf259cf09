import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '@toolgate/contracts';
import { builtFile } from '@toolgate/host';
import type { Search, SearchOutcome } from './worker.ts';

const HEAP_MIB = 512;

let worker: Worker | undefined;
let last: Promise<unknown> = Promise.resolve();

/** Searches on one thread for the whole process, so that all tenants' patterns together take one core at most. */
export function searchInThread(search: Search): Promise<SearchOutcome> {
  const turn = last.then(() => ask(search));
  last = turn.then(() => {});
  return turn;
}

async function ask(search: Search): Promise<SearchOutcome> {
  try {
    worker ??= new Worker(builtFile('pattern-worker.js'), { resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB } });
    worker.ref();
    worker.postMessage(search);
    const [outcome] = await once(worker, 'message');
    worker.unref();
    return outcome as SearchOutcome;
  } catch (error) {
    void worker?.terminate();
    worker = undefined;
    return { problem: `sanitizer.patterns could not search it (${messageOf(error)})` };
  }
}
