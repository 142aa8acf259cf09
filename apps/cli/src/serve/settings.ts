import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { SetupError } from '@toolgate/contracts';
import type { DataFolder } from '@toolgate/host';
import { newKeyText } from '@toolgate/identity';
import type { StoreLocation } from '@toolgate/store';
import { LOCAL_FILES } from '../connect.ts';

const MASTER_KEY_FILE = 'master.key';
const STORE_FOLDER = 'store';

export function storeLocation(folder: DataFolder): StoreLocation {
  const url = process.env.TOOLGATE_DATABASE_URL;
  if (!url) return { folder: folder.file(STORE_FOLDER) };
  if (!/^postgres(ql)?:\/\//.test(url))
    throw new SetupError('TOOLGATE_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE.');
  return { url };
}

export function masterKey(folder: DataFolder): Buffer {
  const given = process.env.TOOLGATE_MASTER_KEY?.trim();
  const howToMake = 'Make one with `openssl rand -base64 32`.';
  if (!given && process.env.TOOLGATE_DATABASE_URL)
    throw new SetupError(`TOOLGATE_MASTER_KEY is required with TOOLGATE_DATABASE_URL. ${howToMake}`);
  if (!given && existsSync(folder.file(STORE_FOLDER)) && folder.read(MASTER_KEY_FILE) === undefined) {
    throw new SetupError(
      `The store in ${folder.path} has no ${MASTER_KEY_FILE} beside it. Set TOOLGATE_MASTER_KEY to the key that it was made with.`,
    );
  }
  const text = given || folder.readOrCreate(MASTER_KEY_FILE, () => randomBytes(32).toString('base64'));
  if (!/^[\w+/-]{43}=?$/.test(text))
    throw new SetupError(
      `${given ? 'TOOLGATE_MASTER_KEY' : folder.file(MASTER_KEY_FILE)} must be 32 bytes in base64. ${howToMake}`,
    );
  return Buffer.from(text, 'base64');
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
