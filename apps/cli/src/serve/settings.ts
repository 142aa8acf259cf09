import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { SetupError } from '@toolgate/contracts';
import { DataFolder } from '@toolgate/host';
import { newKeyText } from '@toolgate/identity';
import { settings } from '@toolgate/service';
import type { StoreLocation } from '@toolgate/store';
import { LOCAL_FILES } from '../connect.ts';

export const MASTER_KEY_FILE = 'master.key';
const STORE_FOLDER = 'store';

export function lockedFolder(path: string | undefined): DataFolder {
  const folder = new DataFolder(path);
  if (folder.tryLock()) return folder;
  throw new SetupError(
    `The data folder ${folder.path} is in use by another Toolgate process. Stop that one, or choose another folder with --data.`,
  );
}

export function storeLocation(folder: DataFolder): StoreLocation {
  const url = settings.databaseUrl();
  return url ? { url } : { folder: folder.file(STORE_FOLDER) };
}

export function newMasterKey(): string {
  return randomBytes(32).toString('base64');
}

/** The key of a store that exists or is being restored. */
export function existingMasterKey(folder: DataFolder): Buffer {
  const { TOOLGATE_MASTER_KEY: given, TOOLGATE_DATABASE_URL: url } = process.env;
  if (given) return settings.decodeMasterKey(given, 'TOOLGATE_MASTER_KEY');
  if (url)
    throw new SetupError(
      `TOOLGATE_MASTER_KEY is required with TOOLGATE_DATABASE_URL. For a new database: ${settings.HOW_TO_MAKE_KEY.toLowerCase()}`,
    );
  const kept = folder.read(MASTER_KEY_FILE);
  if (kept !== undefined) return settings.decodeMasterKey(kept, folder.file(MASTER_KEY_FILE));
  throw new SetupError(
    `${folder.path} has no ${MASTER_KEY_FILE}. Copy in the one that the store was made with, or set TOOLGATE_MASTER_KEY to that key.`,
  );
}

/** A new embedded store gets a key made for it, unless one is given. */
export function masterKey(folder: DataFolder): Buffer {
  const { TOOLGATE_MASTER_KEY: given, TOOLGATE_DATABASE_URL: url } = process.env;
  if (!given && !url && !existsSync(folder.file(STORE_FOLDER))) folder.readOrCreate(MASTER_KEY_FILE, newMasterKey);
  return existingMasterKey(folder);
}

export function operatorKey(folder: DataFolder): string {
  if (settings.setting('TOOLGATE_ADMIN_KEY')) return settings.key('TOOLGATE_ADMIN_KEY');
  return settings.checkKey(folder.readOrCreate(LOCAL_FILES.adminKey, newKeyText), folder.file(LOCAL_FILES.adminKey));
}
