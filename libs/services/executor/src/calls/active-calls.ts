import { EventEmitter, once } from 'node:events';
import type { Line, Passage } from '../pipeline/passage.ts';

export interface ActiveCall {
  line: Line;
  passage?: Passage;
}

const CHANGED_ANY = Symbol('any');

/** The calls that this process is working on, and a way to hear that one has changed. */
export class ActiveCalls {
  isDraining = false;
  private readonly byId = new Map<string, ActiveCall>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  get(callId: string): ActiveCall | undefined {
    return this.byId.get(callId);
  }

  async during<Result>(callId: string, call: ActiveCall, work: () => Promise<Result>): Promise<Result> {
    this.byId.set(callId, call);
    try {
      return await work();
    } finally {
      this.byId.delete(callId);
      this.announce(callId);
    }
  }

  announce(callId: string): void {
    this.changes.emit(callId);
    this.changes.emit(CHANGED_ANY);
  }

  /** Resolves at the call's next change in this process, or after `mostMs`. */
  nextChange(callId: string, mostMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.changes.off(callId, wake);
        resolve();
      };
      const timer = setTimeout(wake, mostMs);
      this.changes.on(callId, wake);
    });
  }

  interrupt(callId: string, reason: string): void {
    const line = this.byId.get(callId)?.line;
    if (!line || line.interruption !== undefined) return;
    line.interruption = reason;
    line.onInterrupt?.();
  }

  /** Lets the calls under way finish for up to `graceMs`, then interrupts the rest and waits for their receipts. */
  async drain(graceMs: number, receiptsMs: number): Promise<void> {
    this.isDraining = true;
    await this.idle(graceMs);
    for (const callId of this.byId.keys()) this.interrupt(callId, 'Toolgate was stopped while the tool was running.');
    await this.idle(receiptsMs);
    for (const callId of this.changes.eventNames()) this.changes.emit(callId);
  }

  private async idle(mostMs: number): Promise<void> {
    const signal = AbortSignal.timeout(mostMs);
    while (this.byId.size > 0 && !signal.aborted)
      await once(this.changes, CHANGED_ANY, { signal }).catch(() => undefined);
  }
}
