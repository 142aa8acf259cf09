import { appendFile, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lockUntilCommit } from '@toolgate/store';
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
  const write = () => Promise.allSettled([file === undefined ? undefined : append(file, checkpoint)]);
  // The embedded store has no replica to wait for, and a slow file must not hold its one connection.
  const writtenAlone = store.shared ? undefined : await write();
  const outcome = await store.prisma.$transaction(async (transaction) => {
    // Replicas take turns: on a network file system, appends that overlap can overwrite each other.
    await lockUntilCommit(transaction, `checkpoints ${file ?? log.id}`);
    const where = { id: log.id };
    const { publishedSize } = await transaction.log.findUniqueOrThrow({ where, select: { publishedSize: true } });
    if (size <= publishedSize) return undefined;
    // Neither way out waits on the other's success. While the file cannot be written, each try is an event too.
    const [written] = writtenAlone ?? (await write());
    if (written.status === 'fulfilled') await transaction.log.update({ where, data: { publishedSize: size } });
    await outbox.announce(tenant, [{ type: 'LogCheckpoint', at: new Date().toISOString(), checkpoint }], transaction);
    return written;
  });
  if (outcome?.status === 'rejected') throw outcome.reason;
}

/** Appended, so that a store which has been rolled back cannot overwrite the evidence of that. */
async function append(file: string, checkpoint: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, checkpoint, { flush: true });
}
