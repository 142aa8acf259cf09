import { hkdfSync } from 'node:crypto';
import type { ConnectionOptions, TlsOptions } from 'node:tls';
import { type Emit, METHODS, type RefusalCode, type Services } from '@toolgate/contracts';

export const STATUS = 'status';
export const PING_MS = 500;

export interface Status {
  /** New with each start of the process. */
  instance: string;
  state: 'starting' | 'ready' | 'draining';
}

export interface Request {
  request?: unknown;
  wantsEvents?: boolean;
  traceparent?: string;
}

/** Any number of events, then one of the others. */
export type Response =
  | { event: unknown }
  | { reply: unknown }
  | { refusal: { code: RefusalCode; message: string; retryAfterSeconds?: number } }
  | { failure: string }
  | { draining: true };

export type Method = (request: unknown, emit?: Emit<unknown>) => Promise<unknown>;

export function proxyOf<Name extends keyof Services>(
  name: Name,
  methodFor: (method: string) => Method,
): Services[Name] {
  const methods = Object.keys(METHODS[name]).map((method) => [method, methodFor(method)]);
  return Object.fromEntries(methods) as Services[Name];
}

// Both ends prove that they hold the key, and neither has a certificate. ECDHE keeps past traffic secret if it leaks.
const TLS = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', minVersion: 'TLSv1.2', maxVersion: 'TLSv1.2' } as const;
const HANDSHAKE_MS = 10_000;

function pskOf(key: string | Buffer): Buffer {
  return Buffer.from(hkdfSync('sha256', key, '', 'toolgate link', 32));
}

export function serverTls(key: string | Buffer): TlsOptions {
  const psk = pskOf(key);
  return { ...TLS, noDelay: true, handshakeTimeout: HANDSHAKE_MS, pskCallback: () => psk };
}

export function clientTls(key: string | Buffer): ConnectionOptions {
  const psk = pskOf(key);
  return { ...TLS, pskCallback: () => ({ identity: 'toolgate', psk }), checkServerIdentity: () => undefined };
}
