import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Phase, PHASE_CELL, THREAD_ID_CELL } from '../protocol.ts';
import { ownThreadId } from '../thread-clock.ts';
import { startWatchdog } from './watchdog.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function overrunAfter(wallMs: number, phase: number, { threadId = 0, inputChars = 0 } = {}): string | undefined {
  const shared = new Int32Array(2);
  shared[PHASE_CELL] = phase;
  shared[THREAD_ID_CELL] = threadId;
  let overrun: string | undefined;
  const stop = startWatchdog(shared, inputChars, (fault) => (overrun ??= fault.message));
  vi.advanceTimersByTime(wallMs);
  stop();
  return overrun;
}

describe('the watchdog', () => {
  it('uses the wall clock where a thread has no clock of its own, with more time for large input', () => {
    expect(overrunAfter(240, Phase.evaluating)).toBeUndefined();
    expect(overrunAfter(300, Phase.evaluating)).toContain('deadline of 250 ms');
    expect(overrunAfter(700, Phase.evaluating, { inputChars: 1_000_000 })).toBeUndefined();
    expect(overrunAfter(800, Phase.evaluating, { inputChars: 1_000_000 })).toContain('deadline of 750 ms');
  });

  it('counts neither start-up nor the wait for a finished answer, but gives up on a thread that stalls', () => {
    expect(overrunAfter(20_000, Phase.waiting)).toBeUndefined();
    expect(overrunAfter(40_000, Phase.done)).toBeUndefined();
    expect(overrunAfter(40_000, Phase.waiting)).toContain('stalled');
  });

  it.skipIf(process.platform !== 'linux')('does not count time in which the thread did not run (needs Linux)', () => {
    expect(overrunAfter(1000, Phase.evaluating, { threadId: ownThreadId() })).toBeUndefined();
  });
});
