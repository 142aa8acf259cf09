import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { SetupError } from '@toolgate/contracts';
import { DataFolder } from '@toolgate/host';
import { newKeyText } from '@toolgate/identity';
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
  const url = process.env.TOOLGATE_DATABASE_URL;
  if (!url) return { folder: folder.file(STORE_FOLDER) };
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new SetupError('TOOLGATE_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE.');
  return { url };
}

const HOW_TO_MAKE = 'Make one with `openssl rand -base64 32`.';

export function newMasterKey(): string {
  return randomBytes(32).toString('base64');
}

export function decodeMasterKey(text: string, source: string): Buffer {
  if (!/^[\w+/-]{43}=?$/.test(text.trim()))
    throw new SetupError(`${source} must be 32 bytes in base64. ${HOW_TO_MAKE}`);
  return Buffer.from(text, 'base64');
}

/** The key of a store that exists or is being restored. */
export function existingMasterKey(folder: DataFolder): Buffer {
  const { TOOLGATE_MASTER_KEY: given, TOOLGATE_DATABASE_URL: url } = process.env;
  if (given) return decodeMasterKey(given, 'TOOLGATE_MASTER_KEY');
  if (url)
    throw new SetupError(
      `TOOLGATE_MASTER_KEY is required with TOOLGATE_DATABASE_URL. For a new database: ${HOW_TO_MAKE.toLowerCase()}`,
    );
  const kept = folder.read(MASTER_KEY_FILE);
  if (kept !== undefined) return decodeMasterKey(kept, folder.file(MASTER_KEY_FILE));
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
  const given = process.env.TOOLGATE_ADMIN_KEY?.trim();
  const key = given || folder.readOrCreate(LOCAL_FILES.adminKey, newKeyText);
  if (/^[!-~]{32,}$/.test(key)) return key;
  throw new SetupError(
    `${given ? 'TOOLGATE_ADMIN_KEY' : folder.file(LOCAL_FILES.adminKey)} must be 32 or more ASCII characters, with no spaces.`,
  );
}

export function publicUrl(): string | undefined {
  const url = process.env.TOOLGATE_PUBLIC_URL;
  if (url && !(/^https?:\/\//.test(url) && URL.canParse(url)))
    throw new SetupError('TOOLGATE_PUBLIC_URL must be a URL such as https://toolgate.example.com.');
  return url ? url.replace(/\/+$/, '') : undefined;
}
