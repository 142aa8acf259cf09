import { EgressGuard, EgressRefused } from '@toolgate/egress';

export const SEND_MS = 15_000;

/** Trying again would not help. */
export class Undeliverable extends Error {}

export interface Endpoint {
  url: string;
  /** host:port pairs that the egress guard lets through though they are private. */
  allowPrivate: string[];
}

/** Posts JSON through the egress guard. Only a 2xx counts as delivered, and a redirect is not followed. */
export async function post(
  { url, allowPrivate }: Endpoint,
  body: string,
  headers: Record<string, string> = {},
): Promise<void> {
  const guard = new EgressGuard({ allowPrivate });
  try {
    const { ok, status } = await guard.fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(SEND_MS),
    });
    if (!ok) throw new (status === 410 ? Undeliverable : Error)(`it answered HTTP ${status}`);
  } catch (error) {
    throw error instanceof EgressRefused ? new Undeliverable(error.message) : error;
  } finally {
    await guard.close();
  }
}
