import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { BundleThread } from './bundle-thread.ts';
import { ThreadPool } from './thread-pool.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each task holds its thread for a second. */
function busyPool() {
  const pool = new ThreadPool();
  const turns: { tenant: string; thread: BundleThread }[] = [];
  const run = (tenant: string) =>
    pool.run(tenant, (thread) => {
      turns.push({ tenant, thread });
      return new Promise((resolve) => setTimeout(resolve, 1000));
    });
  return { turns, run };
}

describe('the thread pool', () => {
  it('has four threads, lends one to a tenant, and takes tenants in turn', async () => {
    const { turns, run } = busyPool();
    for (const tenant of 'aaabbccdde') void run(tenant);
    await vi.advanceTimersByTimeAsync(0);
    expect(turns.map(({ tenant }) => tenant).join('')).toBe('abcd');
    await vi.advanceTimersByTimeAsync(5000);
    expect(turns[4]?.tenant).toBe('e');
    expect(turns).toHaveLength(10);
    expect(new Set(turns.map(({ thread }) => thread)).size).toBe(4);
  });

  it('gives up on calls that have waited ten seconds', async () => {
    const { run } = busyPool();
    const outcomes = Promise.allSettled(Array.from({ length: 15 }, () => run('a')));
    await vi.advanceTimersByTimeAsync(20_000);
    expect((await outcomes).filter(({ status }) => status === 'rejected')).toHaveLength(4);
  });

  it('reuses a thread, and ends it after an idle minute', async () => {
    const { turns, run } = busyPool();
    for (const pause of [50_000, 50_000, 62_000, 1000]) {
      void run('a');
      await vi.advanceTimersByTimeAsync(pause);
    }
    expect(turns.map(({ thread }) => thread.hasEnded)).toEqual([true, true, true, false]);
  });
});
