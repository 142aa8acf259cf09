import type { Signals } from './signals.ts';

/** Lets a loop that polls the store hear at once of a change. */
export class WakeUps {
  private readonly waiting = new Map<string, Set<() => void>>();

  constructor(
    private readonly signals: Signals,
    private readonly topic: string,
  ) {
    signals.on(topic, (key) => this.wake(key));
  }

  /** Resolves at the next `wake` for the key, or after `mostMs`. Call it before reading, so that no change is missed. */
  next(key: string, mostMs: number): Promise<void> {
    const waiters = this.waiting.get(key) ?? new Set();
    this.waiting.set(key, waiters);
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        waiters.delete(wake);
        if (waiters.size === 0) this.waiting.delete(key);
        resolve();
      };
      const timer = setTimeout(wake, mostMs);
      waiters.add(wake);
    });
  }

  wake(key: string): void {
    for (const wake of this.waiting.get(key) ?? []) wake();
  }

  /** In the other processes too. */
  wakeEverywhere(key: string): void {
    this.wake(key);
    this.signals.send(this.topic, key);
  }

  wakeAll(): void {
    for (const key of this.waiting.keys()) this.wake(key);
  }
}
