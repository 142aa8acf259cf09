import { EgressGuard, EgressRefused } from '@toolgate/egress';

export const SEND_MS = 15_000;
const LONGEST_RETRY_AFTER_SECONDS = 3600;

/** Trying again would not help. */
export class Undeliverable extends Error {}

export class NotAccepted extends Error {
  readonly retryAfterSeconds: number;

  constructor({ status, headers }: Response) {
    super(`it answered HTTP ${status}`);
    this.retryAfterSeconds = Math.min(
      Number.parseInt(headers.get('retry-after') ?? '', 10) || 0,
      LONGEST_RETRY_AFTER_SECONDS,
    );
  }
}

export interface Endpoint {
  url: string;
  /** host:port pairs that the egress guard lets through though they are private. */
  allowPrivate: string[];
}

export function loginOf({ username, password }: URL): { user: string; pass: string } | undefined {
  return username || password ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined;
}

/** Posts JSON through the egress guard. Only a 2xx counts as delivered, and a redirect is not followed. */
export async function post(
  { url, allowPrivate }: Endpoint,
  body: string,
  headers: Record<string, string> = {},
): Promise<void> {
  const target = new URL(url);
  const login = loginOf(target);
  const basic = login && { authorization: `Basic ${Buffer.from(`${login.user}:${login.pass}`).toString('base64')}` };
  target.username = target.password = '';
  const guard = new EgressGuard({ allowPrivate });
  try {
    const response = await guard.fetch(target, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...basic, ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(SEND_MS),
    });
    if (response.status === 410) throw new Undeliverable('it answered HTTP 410');
    if (!response.ok) throw new NotAccepted(response);
  } catch (error) {
    throw error instanceof EgressRefused ? new Undeliverable(error.message) : error;
  } finally {
    await guard.close();
  }
}
