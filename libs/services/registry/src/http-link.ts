import { type JSONRPCRequest, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type HttpLaunch, LIMITS, messageOf, type Outcome, type ToolDefinition } from '@toolgate/contracts';
import { EgressGuard, NotConnected } from '@toolgate/egress';
import { type CallListener, cancellation, type Link, TOO_LARGE_TO_READ, unreadable } from './link.ts';
import { paramHeaders } from './param-headers.ts';

/** Tells `fetch` below which call a request carries. It is removed before the request leaves. */
const CALL_HEADER = 'toolgate-call';
const GOODBYE_MS = 1000;

/** The protocol says 404 for a session that has lapsed. Many servers say 400, in words like these. */
const LAPSED_SESSION = /session[ _-]?id|(unknown|invalid|expired) session|session (not found|expired|has expired)/i;

/** One call's request, as far as it has come. */
interface Exchange {
  abort: AbortController;
  bytes: number;
  isSent: boolean;
  isCancelled?: boolean;
  response?: Response;
}

/** A server on streamable HTTP, reached through the egress guard. */
export class HttpLink implements Link {
  readonly transport: StreamableHTTPClientTransport;
  readonly stderr = '';
  readonly closeReason = undefined;
  private readonly guard: EgressGuard;
  private readonly exchanges = new Map<string, Exchange>();
  private url: URL;

  constructor(
    { url, headers, allowPrivate }: HttpLaunch,
    private readonly calls: CallListener,
    /** Called when a call's fate suggests that the server or the session is gone. */
    private readonly checkHealth: () => void,
  ) {
    this.url = new URL(url);
    this.guard = new EgressGuard({ allowPrivate });
    this.transport = new StreamableHTTPClientTransport(this.url, {
      requestInit: { headers },
      redirectPolicy: 'follow',
      fetch: (_url, init) => this.fetch(init),
    });
  }

  attach(): void {
    const toClient = this.transport.onmessage;
    this.transport.onmessage = (message) => {
      if (!this.calls.take(message, (callId) => this.exchanges.get(callId)?.bytes ?? 0)) toClient?.(message);
    };
  }

  sendCall(request: JSONRPCRequest & { id: string }, definition: ToolDefinition, isModern: boolean): void {
    const exchange: Exchange = { abort: new AbortController(), bytes: 0, isSent: false };
    this.exchanges.set(request.id, exchange);
    const mirrored = isModern ? paramHeaders(definition.inputSchema, request.params?.arguments) : [];
    // Settling does nothing to a call that has had its reply.
    const finish = (outcome: Outcome): void => this.calls.settle(request.id, outcome);
    const dropped = (): void =>
      finish({
        kind: 'unconfirmed',
        code: 'upstream_unavailable',
        message: 'The connection ended before the reply came.',
      });
    this.transport
      .send(request, {
        headers: { ...Object.fromEntries(mirrored), [CALL_HEADER]: request.id },
        requestSignal: exchange.abort.signal,
        onRequestStreamEnd: dropped,
      })
      .then(() => isStream(exchange.response) || finish(unreadable('It answered without a reply to the call.')))
      .catch((error: unknown) => {
        finish(this.outcomeOf(error, exchange, request.id));
        if (error instanceof NotConnected || exchange.response?.status === 400) this.checkHealth();
      });
  }

  forget(callId: string): void {
    const exchange = this.exchanges.get(callId);
    this.exchanges.delete(callId);
    if (exchange?.isCancelled) exchange.abort.abort();
  }

  /** In the 2026 protocol, closing a request's stream is the cancellation. That happens when the call is settled. */
  cancelCall(callId: string, isModern: boolean): void {
    const exchange = this.exchanges.get(callId);
    if (!exchange || exchange.isCancelled) return;
    exchange.isCancelled = true;
    if (!isModern) this.transport.send(cancellation(callId)).catch(() => undefined);
  }

  async close(): Promise<void> {
    const giveUp = setTimeout(() => void this.transport.close(), GOODBYE_MS);
    await this.transport.terminateSession().catch(() => undefined);
    clearTimeout(giveUp);
    await this.transport.close();
    await this.guard.close().catch(() => undefined);
  }

  private async fetch(init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    const callId = headers.get(CALL_HEADER);
    headers.delete(CALL_HEADER);
    const exchange = this.exchanges.get(callId ?? '');
    if (exchange) exchange.isSent = true;
    // Following a redirect would send a call twice. The handshake follows them, and learns where calls must go.
    const response = await this.guard.fetch(this.url, {
      ...init,
      headers,
      redirect: callId === null ? 'follow' : 'manual',
    });
    if (exchange) exchange.response = response;
    if (init.method === 'POST' && callId === null && response.ok) this.settleOn(new URL(response.url));
    return response.body ? new Response(response.body.pipeThrough(this.meter(callId)), response) : response;
  }

  private settleOn(url: URL): void {
    if (url.origin !== this.url.origin)
      throw new Error(`It has moved to ${url.origin}${url.pathname}. Put that URL in its entry.`);
    this.url = url;
  }

  private meter(callId: string | null): TransformStream<Uint8Array, Uint8Array> {
    const counter = this.exchanges.get(callId ?? '') ?? { bytes: 0 };
    return new TransformStream({
      transform: (chunk, stream) => {
        counter.bytes += chunk.length;
        if (counter.bytes <= LIMITS.upstreamMessageBytes) return stream.enqueue(chunk);
        this.calls.settle(callId ?? '', TOO_LARGE_TO_READ);
        stream.error(new Error('The reply is too large to read.'));
      },
    });
  }

  private outcomeOf(error: unknown, { isSent, response }: Exchange, callId: string): Outcome {
    const code = 'upstream_unavailable';
    if (!isSent || error instanceof NotConnected) return { kind: 'not_run', code, message: messageOf(error) };
    if (error instanceof SyntaxError || (error as Error).name === 'ZodError')
      return unreadable('The reply was not a JSON-RPC message.');
    if (!response || response.ok) return { kind: 'unconfirmed', code, message: messageOf(error) };
    const { status } = response;
    const text = error instanceof SdkHttpError ? String(error.data.text ?? '') : messageOf(error);
    const message = `It answered HTTP ${status}${text ? `: ${text}` : '.'}`;
    // 408 and 499 come from a proxy that stopped waiting, not from a server that turned the request away.
    if (status < 400 || status >= 500 || status === 408 || status === 499)
      return { kind: 'unconfirmed', code, message };
    // A 400 that names the call may come from the tool itself, about a session of its own.
    const saysLapsed = status === 404 || (status === 400 && LAPSED_SESSION.test(text) && !text.includes(callId));
    return { kind: 'not_run', code, message, expired: this.transport.sessionId !== undefined && saysLapsed };
  }
}

function isStream(response: Response | undefined): boolean {
  return response?.status !== 202 && /^text\/event-stream/i.test(response?.headers.get('content-type') ?? '');
}
