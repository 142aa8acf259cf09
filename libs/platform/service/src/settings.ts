import { type Address, SetupError } from '@toolgate/contracts';

// What the environment says, checked. An empty variable counts as unset.

export const HOW_TO_MAKE_KEY = 'Make one with `openssl rand -base64 32`.';
const LOG_LEVELS = ['debug', 'info', 'warn', 'error'];

export function setting(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function missing(name: string, what: string): never {
  throw new SetupError(`Set ${name} to ${what}.`);
}

function checked(name: string, isValid: (text: string) => boolean, expected: string): string | undefined {
  const text = setting(name);
  if (text !== undefined && !isValid(text)) throw new SetupError(`${name} must be ${expected}.`);
  return text;
}

function wholeNumber(name: string, least: number, most: number): number | undefined {
  const isValid = (text: string): boolean => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most;
  const text = checked(name, isValid, `a whole number from ${least} to ${most}`);
  return text === undefined ? undefined : Number(text);
}

function url(name: string, scheme: RegExp, example: string): string | undefined {
  return checked(name, (text) => scheme.test(text) && URL.canParse(text), `a URL such as ${example}`);
}

function list(name: string): string[] {
  return (
    setting(name)
      ?.split(/[\s,]+/)
      .filter(Boolean) ?? []
  );
}

export function decodeMasterKey(text: string, source: string): Buffer {
  if (!/^[\w+/-]{43}=?$/.test(text.trim()))
    throw new SetupError(`${source} must be 32 bytes in base64. ${HOW_TO_MAKE_KEY}`);
  return Buffer.from(text, 'base64');
}

export function checkKey(key: string, source: string): string {
  if (/^[!-~]{32,}$/.test(key)) return key;
  throw new SetupError(`${source} must be 32 or more ASCII characters, with no spaces. ${HOW_TO_MAKE_KEY}`);
}

export function key(name: string): string {
  return checkKey(setting(name) ?? '', name);
}

export function parseAddress(text: string): Address | undefined {
  const [, bracketed, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text) ?? [];
  const host = bracketed ?? name;
  return host && Number(port) <= 65_535 ? { host, port: Number(port) } : undefined;
}

export function addresses(name: string): Address[] {
  const entries = setting(name) === undefined ? [''] : list(name);
  return entries.map((entry) => parseAddress(entry) ?? missing(name, 'HOST:PORT, or several with commas between'));
}

export function listenAddress(defaultPort: number): Address {
  return {
    host: setting('TOOLGATE_HOST') ?? '127.0.0.1',
    port: wholeNumber('TOOLGATE_PORT', 0, 65_535) ?? defaultPort,
  };
}

/** Where other `toolgate serve` processes on the same database reach this one. */
export function peerAddress(): Address {
  const address = parseAddress(setting('TOOLGATE_PEER_ADDRESS') ?? '127.0.0.1:0');
  if (address && !['0.0.0.0', '::'].includes(address.host)) return address;
  return missing('TOOLGATE_PEER_ADDRESS', 'the HOST:PORT at which the other processes can reach this one');
}

export function databaseUrl(): string | undefined {
  // A URL for a Unix socket may lack a host, which URL cannot parse.
  const isValid = (text: string): boolean => /^postgres(ql)?:\/\//.test(text);
  return checked('TOOLGATE_DATABASE_URL', isValid, 'a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE');
}

export function redisUrl(): string | undefined {
  const given = url('TOOLGATE_REDIS_URL', /^rediss?:\/\//, 'redis://:PASSWORD@HOST:6379');
  if (given && !databaseUrl()) throw new SetupError('TOOLGATE_REDIS_URL is of use only with TOOLGATE_DATABASE_URL.');
  return given;
}

export function publicUrl(): string | undefined {
  return url('TOOLGATE_PUBLIC_URL', /^https?:\/\//, 'https://toolgate.example.com')?.replace(/\/+$/, '');
}

export function requiredPublicUrl(): string {
  return publicUrl() ?? missing('TOOLGATE_PUBLIC_URL', 'the URL at which people reach the gateway');
}

export function allowedHosts(): string[] {
  checked(
    'TOOLGATE_ALLOWED_HOSTS',
    (text) => /^[\w.,\s-]+$/.test(text),
    'host names without ports, with commas between',
  );
  return list('TOOLGATE_ALLOWED_HOSTS');
}

export function maxRequests(): number {
  return wholeNumber('TOOLGATE_MAX_REQUESTS', 16, 1_000_000) ?? 8192;
}

export function metricsPort(): number | undefined {
  return wholeNumber('TOOLGATE_METRICS_PORT', 1, 65_535);
}

export function logLevel(): string {
  const isValid = (text: string): boolean => LOG_LEVELS.includes(text.toLowerCase());
  return checked('TOOLGATE_LOG_LEVEL', isValid, `one of ${LOG_LEVELS.join(', ')}`)?.toLowerCase() ?? 'info';
}

/** A service that shared its key with another would hold that one's rights too. */
export function checkDistinct(...names: string[]): void {
  for (const name of names) {
    const first = names.find((other) => setting(other) === setting(name));
    if (first !== name) throw new SetupError(`${name} must differ from ${first}. ${HOW_TO_MAKE_KEY}`);
  }
}
