import { BundleFault } from '../bundle.ts';
import { Phase, PHASE_CELL, THREAD_ID_CELL } from '../protocol.ts';
import { processorMsOf } from '../thread-clock.ts';

const LOOK_EVERY_MS = 20;
const LOADING_MS = 3000;
const EVALUATING_MS = 250;
const INPUT_CHARS_PER_EXTRA_MS = 2000;
/** By the wall clock, for a thread that does not start or gets no processor. */
const STALLED_MS = 30_000;

function overrunOf(phase: number, ranMs: number, inputChars: number): string | undefined {
  const deadlineMs = EVALUATING_MS + Math.floor(inputChars / INPUT_CHARS_PER_EXTRA_MS);
  if (phase === Phase.evaluating && ranMs > deadlineMs) {
    return `the bundle missed its deadline of ${deadlineMs} ms; make its rules do less work`;
  }
  if (phase === Phase.loading && ranMs > LOADING_MS) {
    return `the bundle took over ${LOADING_MS} ms to load; build it with less data or fewer rules`;
  }
  return undefined;
}

/**
 * Watches one request, and returns the function that stops watching. A phase is timed from when it is first seen, so a
 * quick request costs no system call, and a pause of the main thread is never held against the bundle.
 */
export function startWatchdog(
  shared: Int32Array,
  inputChars: number,
  onOverrun: (fault: BundleFault) => void,
): () => void {
  let first: { phase: number; wallMs: number; processorMs: number | undefined } | undefined;

  const timer = setInterval(() => {
    const wallMs = performance.now();
    const phase = Atomics.load(shared, PHASE_CELL);
    if (phase === Phase.done) return;
    const processorMs = processorMsOf(Atomics.load(shared, THREAD_ID_CELL));
    if (first?.phase !== phase) first = { phase, wallMs, processorMs };

    const waitedMs = wallMs - first.wallMs;
    const ranMs =
      processorMs === undefined || first.processorMs === undefined ? waitedMs : processorMs - first.processorMs;
    const overrun =
      waitedMs > STALLED_MS ? "the bundle's thread stalled; try again later" : overrunOf(phase, ranMs, inputChars);
    if (overrun) onOverrun(new BundleFault(overrun));
  }, LOOK_EVERY_MS);

  return () => clearInterval(timer);
}
