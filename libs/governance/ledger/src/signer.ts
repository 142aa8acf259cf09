import { createPrivateKey, generateKeyPairSync, type JsonWebKey, type KeyObject, sign } from 'node:crypto';
import type { Jwks } from '@toolgate/contracts';
import type { Store } from '@toolgate/store';
import { INSTALLATION, type Keyring } from '@toolgate/vault';
import { calculateJwkThumbprint } from 'jose';

const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Signs receipts with Ed25519. The private key is made on the first start, and stored sealed. */
export class Signer {
  private readonly header: string;

  private constructor(
    private readonly store: Store,
    kid: string,
    private readonly key: KeyObject,
  ) {
    this.header = base64url({ alg: 'EdDSA', kid });
  }

  static async open(store: Store, keyring: Keyring): Promise<Signer> {
    const jwk = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
    const publicKey = jwk.x as string;
    const kid = await calculateJwkThumbprint({ kty: 'OKP', crv: 'Ed25519', x: publicKey });
    const data = { version: 1, kid, publicKey, sealed: keyring.seal(INSTALLATION, `signing-key/${kid}`, jwk) };
    await store.prisma.signingKey.createMany({ data, skipDuplicates: true });

    const newest = await store.prisma.signingKey.findFirstOrThrow({ orderBy: { version: 'desc' } });
    const key = keyring.open<JsonWebKey>(INSTALLATION, `signing-key/${newest.kid}`, newest.sealed);
    return new Signer(store, newest.kid, createPrivateKey({ key, format: 'jwk' }));
  }

  /** A compact JWS. jose signs through WebCrypto, which costs a round trip to the thread pool for every receipt. */
  sign(payload: object): string {
    const signed = `${this.header}.${base64url(payload)}`;
    return `${signed}.${sign(null, Buffer.from(signed, 'latin1'), this.key).toString('base64url')}`;
  }

  async publicKeys(): Promise<Jwks> {
    const rows = await this.store.prisma.signingKey.findMany({ orderBy: { version: 'desc' } });
    return {
      keys: rows.map(({ kid, publicKey }) => ({
        kty: 'OKP',
        crv: 'Ed25519',
        x: publicKey,
        kid,
        alg: 'EdDSA',
        use: 'sig',
      })),
    };
  }
}
