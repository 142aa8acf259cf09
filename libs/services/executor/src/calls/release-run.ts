import type { Run } from '@toolgate/contracts';
import { runKey } from '@toolgate/identity';
import type { Parts } from '../parts.ts';

/** Stops a closed run's commands and deletes its files. Until an adapter has done so, the sweep asks again. */
export async function releaseRun(run: Run, { adapters, runs }: Pick<Parts, 'adapters' | 'runs'>): Promise<void> {
  // Every adapter is told, since one that owned the run earlier may still have its files, or be finishing a command.
  const told = await Promise.allSettled(
    adapters.linked().map((adapter) => adapter.release({ runKey: runKey(run, run.id) })),
  );
  if (told.length > 0 && told.every(({ status }) => status === 'fulfilled')) await runs.markReleased(run);
}
