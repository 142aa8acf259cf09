import { type Actor, SetupError } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { loadBackup, openStore, type Store, type StoreLocation, writeBackup } from '@toolgate/store';
import { Keyring, openDataKey, type SealedDataKey } from '@toolgate/vault';
import { openRecords, recordEverywhere, type Records } from '../records.ts';
import { AT_THE_HOST, finishRestore } from './finish-restore.ts';

export interface StoreAccess {
  store: StoreLocation;
  masterKey: Buffer;
}

export interface Restored {
  backedUpAt: string;
  endedCalls: number;
}

async function using<Result>(
  store: Store,
  masterKey: Buffer,
  work: (records: Records) => Promise<Result>,
): Promise<Result> {
  try {
    return await work(await openRecords(store, masterKey));
  } finally {
    await store.close();
  }
}

/** For commands that work on a store which a server has made. They must not make one by mistake. */
function openExisting(location: StoreLocation): Promise<Store> {
  return openStore(location, async (pool) => {
    const { rows } = await pool.query<{ found: boolean }>(`SELECT to_regclass('data_keys') IS NOT NULL AS found`);
    if (!rows[0]?.found) throw new SetupError('That database holds no Toolgate store.');
  });
}

/** Its entry is committed first, so the backup holds the record of its own making. */
export async function backUpRecords(
  { store, outbox }: Pick<Records, 'store' | 'outbox'>,
  actor: Actor,
  file: string,
): Promise<void> {
  const backupId = newId('backup');
  await store.prisma.$transaction((transaction) =>
    recordEverywhere(outbox, transaction, actor, 'backup.create', { backupId }),
  );
  await writeBackup(store.pool, file, backupId);
}

export async function backUp({ store, masterKey }: StoreAccess, file: string): Promise<void> {
  await using(await openExisting(store), masterKey, (records) => backUpRecords(records, AT_THE_HOST, file));
}

export async function restore({ store: location, masterKey }: StoreAccess, file: string): Promise<Restored> {
  let backedUpAt = '';
  const store = await openStore(location, async (pool) => {
    const header = await loadBackup(pool, file, async (client) => {
      for (const row of (await client.query<SealedDataKey>('SELECT version, sealed FROM data_keys')).rows)
        openDataKey(masterKey, row);
    });
    backedUpAt = header.createdAt;
  });
  return { backedUpAt, endedCalls: await using(store, masterKey, finishRestore) };
}

/** Does nothing to a store that is under `next` already, so that it can be run again after a crash. */
export async function rotateMasterKey({ store: location, masterKey }: StoreAccess, next: Buffer): Promise<void> {
  const opened = await openExisting(location);
  if (
    await Keyring.open(opened, next).then(
      () => true,
      () => false,
    )
  )
    return opened.close();
  await using(opened, masterKey, ({ store, keyring, outbox }) =>
    store.prisma.$transaction(async (transaction) => {
      // A running server would not know the new data key. An embedded store's lock has shown that there is none.
      const running = store.shared
        ? await transaction.$queryRaw<unknown[]>`SELECT 1 FROM owners WHERE expires_at > now()`
        : [];
      if (running.length > 0)
        throw new SetupError('A Toolgate process is using this database. Stop them all, then rotate the master key.');
      await keyring.changeMasterKey(transaction, next);
      await recordEverywhere(outbox, transaction, AT_THE_HOST, 'master-key.rotate', {});
    }),
  );
}
