import { BundleFault } from '../bundle.ts';
import { BundleThread } from './bundle-thread.ts';

const MOST_THREADS = 4;
const MOST_WAITING_PER_TENANT = 1000;
const LONGEST_WAIT_MS = 10_000;
const IDLE_MS = 60_000;

interface Waiter {
  since: number;
  resolve(thread: BundleThread): void;
  reject(fault: BundleFault): void;
}

interface IdleThread {
  thread: BundleThread;
  lastTenant: string;
  retirement: NodeJS.Timeout;
}

const overloaded = (): BundleFault =>
  new BundleFault("too many calls are waiting for this tenant's bundles; try again later, or make the Rego faster");
const closed = (): BundleFault => new BundleFault('Toolgate is stopping; try again later');

/** Lends threads to tenants in turn. A tenant holds one at most, so a slow bundle delays its own tenant's calls. */
export class ThreadPool {
  private readonly threads = new Set<BundleThread>();
  private readonly idle: IdleThread[] = [];
  /** In the order of the tenants' next turns. */
  private readonly waiting = new Map<string, Waiter[]>();
  private readonly running = new Set<string>();
  private isClosed = false;

  async run<Result>(tenant: string, task: (thread: BundleThread) => Promise<Result>): Promise<Result> {
    const thread = await this.borrow(tenant);
    try {
      return await task(thread);
    } finally {
      this.giveBack(tenant, thread);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const waiter of [...this.waiting.values()].flat()) waiter.reject(closed());
    this.waiting.clear();
    for (const { retirement } of this.idle.splice(0)) clearTimeout(retirement);
    await Promise.all([...this.threads].map((thread) => thread.end(closed())));
  }

  private borrow(tenant: string): Promise<BundleThread> {
    if (this.isClosed) throw closed();
    const queue = this.waiting.get(tenant) ?? [];
    if (queue.length >= MOST_WAITING_PER_TENANT) throw overloaded();
    return new Promise((resolve, reject) => {
      queue.push({ since: performance.now(), resolve, reject });
      this.waiting.set(tenant, queue);
      this.lend();
    });
  }

  private giveBack(tenant: string, thread: BundleThread): void {
    this.running.delete(tenant);
    if (thread.hasEnded) this.threads.delete(thread);
    else this.idle.push({ thread, lastTenant: tenant, retirement: this.retireLater(thread) });

    const queue = this.waiting.get(tenant) ?? [];
    this.waiting.delete(tenant);
    while (queue[0] && performance.now() - queue[0].since > LONGEST_WAIT_MS) queue.shift()?.reject(overloaded());
    if (queue.length > 0) this.waiting.set(tenant, queue);
    this.lend();
  }

  private lend(): void {
    for (const [tenant, queue] of this.waiting) {
      if (this.running.size >= MOST_THREADS) return;
      if (this.running.has(tenant)) continue;
      const thread = this.takeThread(tenant);
      this.running.add(tenant);
      queue.shift()?.resolve(thread);
      if (queue.length === 0) this.waiting.delete(tenant);
    }
  }

  /** The one that has the tenant's bundles loaded, or else the latest used, so that spare ones fall idle. */
  private takeThread(tenant: string): BundleThread {
    for (;;) {
      const own = this.idle.findLastIndex(({ lastTenant }) => lastTenant === tenant);
      const [taken] = own >= 0 ? this.idle.splice(own, 1) : this.idle.splice(-1);
      if (!taken) break;
      clearTimeout(taken.retirement);
      if (!taken.thread.hasEnded) return taken.thread;
      this.threads.delete(taken.thread);
    }
    const thread = new BundleThread();
    this.threads.add(thread);
    return thread;
  }

  private retireLater(thread: BundleThread): NodeJS.Timeout {
    const retire = (): void => {
      const at = this.idle.findIndex((each) => each.thread === thread);
      this.idle.splice(at, 1);
      void thread.end(closed()).then(() => this.threads.delete(thread));
    };
    return setTimeout(retire, IDLE_MS).unref();
  }
}
