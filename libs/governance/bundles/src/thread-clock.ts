// Node 20 cannot tell one thread's processor time, but Linux can: see proc_pid_stat(5).
import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';

/** /proc counts in USER_HZ, which is 100 wherever Node runs. */
const MS_PER_TICK = 10;
const UNKNOWN_THREAD = 0;

export function ownThreadId(): number {
  try {
    return Number(basename(readlinkSync('/proc/thread-self')));
  } catch {
    return UNKNOWN_THREAD;
  }
}

/** How long a thread of this process has run, or undefined where the system does not say. */
export function processorMsOf(threadId: number): number | undefined {
  if (threadId === UNKNOWN_THREAD) return undefined;
  try {
    const stat = readFileSync(`/proc/self/task/${threadId}/stat`, 'latin1');
    // The second field is a name in brackets, which may hold spaces. utime and stime are the 14th and 15th.
    const fromThird = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const ticks = Number(fromThird[11]) + Number(fromThird[12]);
    return Number.isNaN(ticks) ? undefined : ticks * MS_PER_TICK;
  } catch {
    return undefined;
  }
}
