import { hashJson } from '@toolgate/digest';
import { LRUCache } from 'lru-cache';

/** Names one request. Its id is unique within a session, but clients that have none may share a key and an id. */
export interface RequestName {
  keyId: string;
  session: string | null;
  id: string | number;
}

/** A 2025 client cancels with a message of its own, and may leave the request's connection open. */
export class Cancellations {
  private readonly watched = new Set<{ key: string; isCancelled: boolean }>();
  /** A cancellation travels on another connection, so it may come before its request is held, or has even arrived. */
  private readonly recent = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

  cancel(request: RequestName): void {
    const key = hashJson(request);
    if (request.session !== null) this.recent.set(key, true);
    for (const watch of this.watched) if (watch.key === key) watch.isCancelled = true;
  }

  async during<Result>(request: RequestName, work: (isCancelled: () => boolean) => Promise<Result>): Promise<Result> {
    const key = hashJson(request);
    const watch = { key, isCancelled: this.recent.has(key) };
    this.watched.add(watch);
    try {
      return await work(() => watch.isCancelled);
    } finally {
      this.watched.delete(watch);
    }
  }
}
