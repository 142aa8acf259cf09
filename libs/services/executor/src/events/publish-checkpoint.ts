import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Parts } from '../parts.ts';
import type { Snapshot } from '../tenants/snapshots.ts';

/** Sends a checkpoint outside the database, to the tenant's file and as an event, if its log has grown since the last. */
export async function publishCheckpoint(
  { tenant, config }: Snapshot,
  { store, sequencer, heads, outbox }: Pick<Parts, 'store' | 'sequencer' | 'heads' | 'outbox'>,
): Promise<void> {
  const log = await sequencer.catchUp(tenant);
  const { size, checkpoint } = heads.describe(log);
  if (size <= log.publishedSize) return;
  const { file } = config.audit.checkpoints;
  // Neither way out waits on the other's success. While the file cannot be written, each try is an event too.
  const [written] = await Promise.allSettled([file === undefined ? undefined : append(file, checkpoint)]);
  await store.prisma.$transaction(async (transaction) => {
    const data = { publishedSize: written.status === 'fulfilled' ? size : log.publishedSize };
    const { count } = await transaction.log.updateMany({ where: { id: log.id, publishedSize: { lt: size } }, data });
    if (count > 0)
      await outbox.announce(tenant, [{ type: 'LogCheckpoint', at: new Date().toISOString(), checkpoint }], transaction);
  });
  if (written.status === 'rejected') throw written.reason;
}

/** Appended, so that a store which has been rolled back cannot overwrite the evidence of that. */
async function append(file: string, checkpoint: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, checkpoint, { flush: true });
}
