import { constants, copyFileSync, existsSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ToolgateClient } from '@toolgate/client';
import { SetupError } from '@toolgate/contracts';
import { backUp, restore, type Restored, rotateMasterKey, type StoreAccess } from '@toolgate/executor';
import { DataFolder } from '@toolgate/host';
import { settings } from '@toolgate/service';
import { LOCAL_FILES } from '../connect.ts';
import { existingMasterKey, lockedFolder, MASTER_KEY_FILE, newMasterKey, storeLocation } from './settings.ts';

// Commands that open the store themselves, found from the same settings as `serve` uses.

const NEXT_KEY_FILE = `${MASTER_KEY_FILE}.next`;

function accessTo(folder: DataFolder): StoreAccess {
  return { store: storeLocation(folder), masterKey: existingMasterKey(folder) };
}

/** Only an embedded store is in the folder, so only then is it locked. */
function takeFolder(data: string | undefined): DataFolder {
  return process.env.TOOLGATE_DATABASE_URL ? new DataFolder(data) : lockedFolder(data);
}

function requireStore(folder: DataFolder): void {
  const location = storeLocation(folder);
  if ('folder' in location && !existsSync(location.folder)) {
    throw new SetupError(
      `There is no store in ${folder.path}. Give the server's --data, or its TOOLGATE_DATABASE_URL.`,
    );
  }
}

export async function backUpTo(file: string, data: string | undefined): Promise<void> {
  if (existsSync(file)) throw new SetupError(`${file} exists already, and was left as it is.`);
  if (!existsSync(dirname(file))) throw new SetupError(`There is no folder ${dirname(file)} to write the backup in.`);
  const folder = new DataFolder(data);
  requireStore(folder);
  if (process.env.TOOLGATE_DATABASE_URL || folder.tryLock()) return backUp(accessTo(folder), file);
  // An embedded store has one connection, and the running server holds it.
  console.error('The running server is making the backup, and its calls pause until it has.');
  // TOOLGATE_URL may name another server, and this folder's is the one that was asked for.
  const url = folder.read(LOCAL_FILES.url) ?? '';
  const made = await new ToolgateClient({
    url,
    key: settings.setting('TOOLGATE_ADMIN_KEY') ?? folder.read(LOCAL_FILES.adminKey) ?? process.env.TOOLGATE_KEY ?? '',
  }).createBackup();
  const written = folder.file(basename(made.file));
  copyFileSync(written, file, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  rmSync(written);
}

export function restoreFrom(file: string, data: string | undefined): Promise<Restored> {
  if (!existsSync(file)) throw new SetupError(`There is no file ${file}.`);
  return restore(accessTo(takeFolder(data)), file);
}

export async function changeMasterKey(data: string | undefined): Promise<{ retiredKeyFile: string | null }> {
  requireStore(new DataFolder(data));
  const folder = takeFolder(data);
  const access = accessTo(folder);
  const { TOOLGATE_MASTER_KEY: current, TOOLGATE_NEW_MASTER_KEY: given } = process.env;
  const next = given ? settings.decodeMasterKey(given, 'TOOLGATE_NEW_MASTER_KEY') : undefined;
  if (current) {
    if (next?.equals(access.masterKey))
      throw new SetupError('TOOLGATE_NEW_MASTER_KEY is the same as TOOLGATE_MASTER_KEY.');
    if (!next)
      throw new SetupError('Set TOOLGATE_NEW_MASTER_KEY to the new key. Make one with `openssl rand -base64 32`.');
    await rotateMasterKey(access, next);
    return { retiredKeyFile: null };
  }

  // Both keys are on disk before the store changes, so after a crash this command can finish what it began.
  const nextText = folder.readOrCreate(NEXT_KEY_FILE, () => next?.toString('base64') ?? newMasterKey());
  await rotateMasterKey(access, settings.decodeMasterKey(nextText, folder.file(NEXT_KEY_FILE)));
  const retired = `${MASTER_KEY_FILE}.retired-${Date.now()}`;
  folder.write(retired, access.masterKey.toString('base64'));
  folder.write(MASTER_KEY_FILE, nextText);
  rmSync(folder.file(NEXT_KEY_FILE));
  return { retiredKeyFile: folder.file(retired) };
}
