/**
 * Shares a bounded amount of work among whoever asks. Each may hold as much as is still free: half when alone, a third
 * each when two are greedy, and so on. So there is room for a newcomer, and nothing is set aside for anyone.
 */
export class Capacity {
  private readonly held = new Map<string, number>();
  private used = 0;

  constructor(public total: number) {}

  /** Gives the function that returns what was taken, or why nothing was. */
  take(holder: string, amount: number): (() => void) | 'full' | 'over-share' {
    const free = this.total - this.used;
    const own = this.held.get(holder) ?? 0;
    if (free <= 0) return 'full';
    if (own > 0 && own + amount > free - amount) return 'over-share';
    this.change(holder, amount);
    return () => this.change(holder, -amount);
  }

  private change(holder: string, amount: number): void {
    const own = (this.held.get(holder) ?? 0) + amount;
    if (own > 0) this.held.set(holder, own);
    else this.held.delete(holder);
    this.used += amount;
  }
}

const UNIT_BYTES = 64 * 1024;

/** A large request counts as several, so that a bound on requests is a bound on memory too. */
export function weightOf(bytes: number): number {
  return 1 + Math.floor(bytes / UNIT_BYTES);
}
