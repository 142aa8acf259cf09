import { randomBytes } from 'node:crypto';
import { SetupError } from '@toolgate/contracts';
import type { Store } from '@toolgate/store';
import { Cipher, keyVersionOf } from './cipher.ts';

/** In place of a tenant, for what belongs to the whole installation. */
export const INSTALLATION = '';

/** Seals and opens everything that is encrypted at rest, under data keys that the master key seals. */
export class Keyring {
  private constructor(
    private readonly ciphers: Map<number, Cipher>,
    private readonly newest: Cipher,
  ) {}

  static async open({ prisma }: Store, masterKey: Buffer): Promise<Keyring> {
    const master = new Cipher(0, masterKey);
    const first = master.seal(INSTALLATION, 'data-key/1', randomBytes(32).toString('base64'));
    await prisma.dataKey.createMany({ data: { version: 1, sealed: first }, skipDuplicates: true });
    const rows = await prisma.dataKey.findMany({ orderBy: { version: 'desc' } });
    try {
      const ciphers = rows.map(
        ({ version, sealed }) =>
          new Cipher(version, Buffer.from(master.open(INSTALLATION, `data-key/${version}`, sealed), 'base64')),
      );
      return new Keyring(new Map(ciphers.map((cipher) => [cipher.version, cipher])), ciphers[0] as Cipher);
    } catch (error) {
      throw new SetupError(
        'The master key is not the one that this store was made with. Set TOOLGATE_MASTER_KEY to that key.',
        {
          cause: error,
        },
      );
    }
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
