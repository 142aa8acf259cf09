import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { messageOf } from '@toolgate/contracts';
import { Agent, buildConnector, fetch as undiciFetch, type RequestInit as UndiciRequestInit } from 'undici';
import { whyRefused } from './address-rules.ts';

const MOST_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Any other header might be a credential, so it does not follow a redirect to another origin. */
const PORTABLE_HEADERS = new Set(['accept', 'accept-language', 'content-type', 'user-agent']);

/** No connection was made, so the request is known not to have been sent. */
export class NotConnected extends Error {}
export class EgressRefused extends NotConnected {}

export interface GuardOptions {
  /** host:port pairs that may be private. */
  allowPrivate: readonly string[];
  resolve?: (hostname: string) => Promise<LookupAddress[]>;
}

/** The way out for every outbound HTTP request. It resolves a name once, checks the addresses, and dials those. */
export class EgressGuard {
  private readonly agent: Agent;

  constructor(private readonly options: GuardOptions) {
    // Callers set their own deadlines, and a tool may well be silent for longer than undici's.
    this.agent = new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (target, done) => void this.connect(target, done),
    });
  }

  /** As the global `fetch`. Each redirect that it follows is a new request through the guard. */
  async fetch(input: string | URL, init: RequestInit = {}): Promise<Response> {
    let url = new URL(input);
    let request = init;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const response = await this.send(url, request, redirects === 0);
      const location = response.headers.get('location');
      if (!REDIRECTS.has(response.status) || location === null || init.redirect === 'manual') return response;
      await response.body?.cancel();
      if (init.redirect === 'error') throw new Error(`${url.origin} redirected, and this request does not follow`);
      const next = new URL(location, url);
      request = redirected(request, response.status, next.origin === url.origin);
      url = next;
    }
    throw new Error(`${url.origin} redirected more than ${MOST_REDIRECTS} times`);
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async send(url: URL, init: RequestInit, isFirst: boolean): Promise<Response> {
    try {
      if (url.protocol !== 'http:' && url.protocol !== 'https:')
        throw new EgressRefused(`${url.protocol} URLs are not allowed.`);
      if (url.username || url.password)
        throw new EgressRefused('A URL may not hold a user name or password. Send them in a header.');
      return (await undiciFetch(url, {
        ...(init as UndiciRequestInit),
        redirect: 'manual',
        dispatcher: this.agent,
      })) as unknown as Response;
    } catch (error) {
      // fetch reports every network fault as "fetch failed", with the real one as its cause.
      const cause = error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
      throw isFirst || !(cause instanceof NotConnected)
        ? cause
        : new Error(`A redirect was not followed: ${cause.message}`, { cause });
    }
  }

  private async connect(target: buildConnector.Options, done: buildConnector.Callback): Promise<void> {
    const { hostname, protocol } = target;
    const host = hostname.includes(':') ? `[${hostname}]` : hostname;
    const port = Number(target.port) || (protocol === 'https:' ? 443 : 80);
    const fail = (cause: unknown): void =>
      done(
        new NotConnected(
          `Cannot connect to ${host}:${port}: ${messageOf(cause instanceof AggregateError ? cause.errors[0] : cause)}`,
        ),
        null,
      );
    try {
      // An address is dialled as written, so no resolver has a say in what is checked.
      const family = isIP(hostname);
      const found = family ? [{ address: hostname, family }] : await (this.options.resolve ?? resolveAll)(hostname);
      if (found.length === 0) return fail('the name has no address');
      const refusal = whyRefused(
        { host, port, addresses: found.map(({ address }) => address) },
        this.options.allowPrivate,
      );
      if (refusal) return done(new EgressRefused(refusal), null);
      const checkedOnly: LookupFunction = (_name, _options, reply) => reply(null, found);
      buildConnector({ lookup: checkedOnly, autoSelectFamily: true })(target, (error, socket) =>
        error ? fail(error) : done(null, socket),
      );
    } catch (error) {
      fail(error);
    }
  }
}

function resolveAll(hostname: string): Promise<LookupAddress[]> {
  return lookup(hostname, { all: true });
}

/** The next request, by the Fetch standard's rules for methods and bodies. */
function redirected(request: RequestInit, status: number, sameOrigin: boolean): RequestInit {
  const method = request.method?.toUpperCase() ?? 'GET';
  const becomesGet = status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
  const kept = [...new Headers(request.headers)].filter(
    ([name]) => (sameOrigin || PORTABLE_HEADERS.has(name)) && !(becomesGet && name.startsWith('content-')),
  );
  return { ...request, headers: kept, ...(becomesGet && { method: 'GET', body: null }) };
}
