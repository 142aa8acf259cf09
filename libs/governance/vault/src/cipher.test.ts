import { expect, test } from 'vitest';
import { Cipher, keyVersionOf } from './cipher.ts';

const KEY = Buffer.alloc(32, 1);
const REFUSED = 'unable to authenticate data';

test('a sealed value opens in another process, and names its key', () => {
  const sealed = new Cipher(7, KEY).seal('acme', 'secret/token', 'Zoë \0');
  expect(keyVersionOf(sealed)).toBe(7);
  expect(new Cipher(7, KEY).open('acme', 'secret/token', sealed)).toBe('Zoë \0');
});

test('it opens for no other key, tenant or row', () => {
  const cipher = new Cipher(1, KEY);
  const sealed = cipher.seal('acme', 'secret/token', 'value');
  expect(() => new Cipher(1, Buffer.alloc(32, 2)).open('acme', 'secret/token', sealed)).toThrow(REFUSED);
  expect(() => cipher.open('other', 'secret/token', sealed)).toThrow(REFUSED);
  expect(() => cipher.open('acme', 'secret/other', sealed)).toThrow(REFUSED);
});

test('a change to any byte after the key version shows', () => {
  const cipher = new Cipher(1, KEY);
  const sealed = cipher.seal('acme', 'row', 'value');
  for (let at = 4; at < sealed.length; at++)
    expect(() => cipher.open('acme', 'row', sealed.with(at, sealed[at] ^ 1))).toThrow(REFUSED);
});

test('no salt and nonce are used twice, within a process or across two', () => {
  const ciphers = [new Cipher(1, KEY), new Cipher(1, KEY)];
  const headers = ciphers.flatMap((cipher) =>
    Array.from({ length: 500 }, () => cipher.seal('acme', 'row', '').toString('hex', 4, 32)),
  );
  expect(new Set(headers).size).toBe(1000);
});
