import { randomBytes } from 'node:crypto';
import { SetupError } from '@toolgate/contracts';
import { lockUntilCommit, type Store, type Transaction } from '@toolgate/store';
import { Cipher, keyVersionOf } from './cipher.ts';

/** In place of a tenant, for what belongs to the whole installation. */
export const INSTALLATION = '';

export interface SealedDataKey {
  version: number;
  sealed: Uint8Array;
}

function sealDataKey(
  masterKey: Buffer,
  version: number,
  key = randomBytes(32),
): { version: number; sealed: Buffer<ArrayBuffer> } {
  return {
    version,
    sealed: new Cipher(0, masterKey).seal(INSTALLATION, `data-key/${version}`, key.toString('base64')),
  };
}

export function openDataKey(masterKey: Buffer, { version, sealed }: SealedDataKey): Buffer<ArrayBuffer> {
  try {
    return Buffer.from(new Cipher(0, masterKey).open(INSTALLATION, `data-key/${version}`, sealed), 'base64');
  } catch (error) {
    throw new SetupError(
      'The master key is not the one that this store was made with. Set TOOLGATE_MASTER_KEY to that key.',
      { cause: error },
    );
  }
}

/** Seals and opens everything that is encrypted at rest, under data keys that the master key seals. */
export class Keyring {
  private readonly ciphers: Map<number, Cipher>;
  private readonly newest: Cipher;

  private constructor(
    private readonly masterKey: Buffer,
    newestFirst: SealedDataKey[],
  ) {
    const ciphers = newestFirst.map((row) => new Cipher(row.version, openDataKey(masterKey, row)));
    this.ciphers = new Map(ciphers.map((cipher) => [cipher.version, cipher]));
    this.newest = ciphers[0] as Cipher;
  }

  static async open({ prisma }: Store, masterKey: Buffer): Promise<Keyring> {
    await prisma.dataKey.createMany({ data: sealDataKey(masterKey, 1), skipDuplicates: true });
    return new Keyring(masterKey, await prisma.dataKey.findMany({ orderBy: { version: 'desc' } }));
  }

  /** Seals the data keys under another master key, and adds a new one, which the old master key never sealed. */
  async changeMasterKey(transaction: Transaction, next: Buffer): Promise<void> {
    await lockUntilCommit(transaction, 'data keys');
    const rows = await transaction.dataKey.findMany();
    for (const row of rows) {
      await transaction.dataKey.update({
        where: { version: row.version },
        data: sealDataKey(next, row.version, openDataKey(this.masterKey, row)),
      });
    }
    await transaction.dataKey.create({ data: sealDataKey(next, rows.length + 1) });
  }

  seal(tenant: string, purpose: string, value: unknown): Buffer<ArrayBuffer> {
    return this.newest.seal(tenant, purpose, JSON.stringify(value));
  }

  open<Value>(tenant: string, purpose: string, sealed: Uint8Array): Value {
    const cipher = this.ciphers.get(keyVersionOf(sealed));
    if (!cipher) throw new Error(`${purpose} is sealed under an unknown data key`);
    return JSON.parse(cipher.open(tenant, purpose, sealed)) as Value;
  }
}
