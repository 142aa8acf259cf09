import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '@toolgate/contracts';
import { LRUCache } from 'lru-cache';
import { BUILD_COMMAND, BundleFault } from '../bundle.ts';
import { Phase, PHASE_CELL, THREAD_ID_CELL, type ThreadReply, type ThreadRequest } from '../protocol.ts';
import { ownThreadId } from '../thread-clock.ts';
import { unpack } from './archive.ts';
import { clip } from './clip.ts';
import { MOST_MEMORY_BYTES, OpaInstance } from './opa-instance.ts';
import { verdictOf } from './verdict.ts';

const MOST_FAULT_CHARS = 1000;

const shared = workerData as Int32Array;
const enter = (phase: number): number => Atomics.store(shared, PHASE_CELL, phase);

const loaded = new LRUCache<string, OpaInstance>({
  max: 32,
  maxSize: MOST_MEMORY_BYTES,
  sizeCalculation: (instance) => instance.memoryBytes,
});

async function answer({ key, inputJson, archive, entrypoint }: ThreadRequest): Promise<ThreadReply> {
  let instance = loaded.get(key);
  // One that throws may have a broken heap, so it is kept only after it has answered.
  loaded.delete(key);
  if (!instance) {
    if (archive === undefined) return { notLoaded: true };
    enter(Phase.loading);
    instance = new OpaInstance(await unpack(archive), entrypoint);
  }
  enter(Phase.evaluating);
  const results = instance.evaluate(inputJson);
  loaded.set(key, instance);
  return { verdict: verdictOf(results) };
}

function faultOf(error: unknown): ThreadReply {
  const fault =
    error instanceof BundleFault
      ? error.message
      : `the bundle's wasm failed (${clip(messageOf(error), 200)}); build it again with ${BUILD_COMMAND}`;
  return { fault: clip(fault, MOST_FAULT_CHARS) };
}

Atomics.store(shared, THREAD_ID_CELL, ownThreadId());
parentPort?.on('message', async (request: ThreadRequest) => {
  const reply = await answer(request).catch(faultOf);
  enter(Phase.done);
  parentPort?.postMessage(reply);
});
