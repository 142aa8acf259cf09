import { ClientTCP } from '@nestjs/microservices';
import { type Address, type Emit, NotSent, Refusal, ReplyLost, type Services } from '@toolgate/contracts';
import { counter, currentSpan, currentTraceparent, inSpan, SpanKind } from '@toolgate/telemetry';
import { LineSocket } from './line-socket.ts';
import { clientTls, PING_MS, proxyOf, type Request, type Response, STATUS, type Status } from './wire.ts';

const lostReplies = counter('toolgate_link_lost_replies_total', 'Requests whose link ended before their reply', [
  'peer',
]);

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Nest's `send` would connect again by itself, and hide whether a request had left. */
class SingleConnection extends ClientTCP {
  request(pattern: string, data: Request, onPacket: (packet: { err?: unknown; response?: Response }) => void): void {
    const forget = this.publish({ pattern, data }, (packet) => {
      if (packet.isDisposed) forget();
      onPacket(packet);
    });
  }
}

/** One connection to one process. When it ends, it is never reopened. */
export class Replica {
  instance = '';
  state: Status['state'] | 'lost' = 'starting';
  /** Requests that await their reply. */
  load = 0;
  readonly address: string;

  /** Resolves once the process has proved that it holds the key, and has said who it is. */
  static async connect(address: Address, key: string | Buffer): Promise<Replica> {
    const client = new SingleConnection({ ...address, tlsOptions: clientTls(key), socketClass: LineSocket });
    await client.connect();
    const replica = new Replica(client, address);
    await replica.ping().catch((error: unknown) => (replica.close(), Promise.reject(error)));
    return replica;
  }

  private constructor(
    private readonly client: SingleConnection,
    address: Address,
  ) {
    this.address = formatAddress(address);
    const pings = setInterval(() => void this.ping().catch(() => undefined), PING_MS).unref();
    // First in line, so that whoever hears of a lost reply finds the replica lost.
    client.unwrap<NodeJS.EventEmitter>().prependOnceListener('close', () => {
      this.state = 'lost';
      clearInterval(pings);
    });
  }

  get takesWork(): boolean {
    return this.state === 'ready' || this.state === 'starting';
  }

  as<Name extends keyof Services>(name: Name): Services[Name] {
    return proxyOf(name, (method) => (request, emit) => this.call(name, method, request, emit));
  }

  /** Sends the request once. It fails with NotSent, with ReplyLost, or as the method did. */
  async call(peer: keyof Services, method: string, request: unknown, emit?: Emit<unknown>): Promise<unknown> {
    const rpc = `${peer}/${method}`;
    const send = (): Promise<unknown> =>
      this.send(rpc, { request, wantsEvents: emit && true, traceparent: currentTraceparent() }, emit);
    this.load++;
    try {
      return await (currentSpan()
        ? inSpan(rpc, { kind: SpanKind.CLIENT, attributes: { 'rpc.method': rpc } }, send)
        : send());
    } catch (error) {
      if (error instanceof ReplyLost) lostReplies.inc({ peer });
      throw error;
    } finally {
      this.load--;
    }
  }

  close(): void {
    this.state = 'lost';
    this.client.close();
  }

  private async ping(): Promise<void> {
    const { instance, state } = (await this.send(STATUS, {})) as Status;
    this.instance = instance;
    if (this.takesWork) this.state = state;
  }

  private send(pattern: string, request: Request, emit?: Emit<unknown>): Promise<unknown> {
    if (this.state === 'lost')
      return Promise.reject(new NotSent("The link to another of Toolgate's services is down."));
    return new Promise((resolve, reject) =>
      this.client.request(pattern, request, ({ err, response }) => {
        if (err) reject(new ReplyLost("Another of Toolgate's services was lost before it replied.", { cause: err }));
        else if (!response) return;
        else if ('event' in response) emit?.(response.event);
        else if ('reply' in response) resolve(response.reply ?? undefined);
        else if ('failure' in response) reject(new Error(response.failure));
        else if ('refusal' in response)
          reject(new Refusal(response.refusal.code, response.refusal.message, response.refusal));
        else {
          if (this.takesWork) this.state = 'draining';
          reject(new NotSent("Another of Toolgate's services is stopping."));
        }
      }),
    );
  }
}
