import { createCipheriv, createDecipheriv, createSecretKey, hkdfSync, type KeyObject, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';

// A sealed value is: key version (4 bytes), salt (16), nonce (12), ciphertext, tag (16).
const SALT_AT = 4;
const NONCE_AT = 20;
const CIPHERTEXT_AT = 32;
const TAG_BYTES = 16;

export function keyVersionOf(sealed: Uint8Array): number {
  return Buffer.from(sealed.subarray(0, SALT_AT)).readUInt32BE();
}

/**
 * AES-256-GCM under a key derived for each tenant and process. Random nonces would wear one key out after 2^32 values,
 * which is days of full load; a fresh salt and a counter never repeat.
 */
export class Cipher {
  private readonly salt = randomBytes(NONCE_AT - SALT_AT).toString('hex');
  private readonly derived = new LRUCache<string, KeyObject>({ max: 1000 });
  private counter = 0;

  constructor(
    readonly version: number,
    private readonly key: Buffer,
  ) {}

  /** `purpose` is authenticated, so a value cannot be moved to another row. */
  seal(tenant: string, purpose: string, text: string): Buffer<ArrayBuffer> {
    const header = Buffer.allocUnsafe(CIPHERTEXT_AT).fill(0);
    header.writeUInt32BE(this.version);
    header.write(this.salt, SALT_AT, 'hex');
    header.writeDoubleBE(this.counter++, NONCE_AT);
    const cipher = createCipheriv('aes-256-gcm', this.keyFor(tenant, this.salt), header.subarray(NONCE_AT));
    cipher.setAAD(Buffer.from(purpose));
    return Buffer.concat([header, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()]);
  }

  open(tenant: string, purpose: string, sealed: Uint8Array): string {
    const salt = Buffer.from(sealed.subarray(SALT_AT, NONCE_AT)).toString('hex');
    const nonce = sealed.subarray(NONCE_AT, CIPHERTEXT_AT);
    const decipher = createDecipheriv('aes-256-gcm', this.keyFor(tenant, salt), nonce, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(purpose)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(CIPHERTEXT_AT, -TAG_BYTES)), decipher.final()]).toString();
  }

  private keyFor(tenant: string, salt: string): KeyObject {
    let key = this.derived.get(salt + tenant);
    if (!key) {
      key = createSecretKey(Buffer.from(hkdfSync('sha256', this.key, Buffer.from(salt, 'hex'), tenant, 32)));
      this.derived.set(salt + tenant, key);
    }
    return key;
  }
}
