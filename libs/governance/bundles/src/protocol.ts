import type { BundleVerdict } from './bundle.ts';

/** What a thread is doing. It is kept in shared memory, so it stays true while either side is too busy for messages. */
export const Phase = { waiting: 0, loading: 1, evaluating: 2, done: 3 } as const;

export interface ThreadRequest {
  /** Stands for the tenant, the archive and the entrypoint. */
  key: string;
  inputJson: string;
  /** Sent only after the thread has answered `notLoaded`. */
  archive?: string;
  entrypoint?: string | undefined;
}

export type ThreadReply = { verdict: BundleVerdict } | { fault: string } | { notLoaded: true };

/** The cells of the Int32Array that a thread shares with its watchdog. */
export const PHASE_CELL = 0;
export const THREAD_ID_CELL = 1;
