import type { AddressInfo, Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ServerTCP } from '@nestjs/microservices';
import { type Address, messageOf, METHODS, Refusal, type Services, SetupError } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { inSpan, log, outsideTrace, SpanKind } from '@toolgate/telemetry';
import { Observable } from 'rxjs';
import { LineSocket } from './line-socket.ts';
import { type Method, type Request, type Response, serverTls, STATUS, type Status } from './wire.ts';

const DRAIN_MS = 25_000;
const DRAIN_CHECK_MS = 20;
/** What ends a request whose sender has gone. It takes the same request. */
const UNDO: Record<string, string> = { connect: 'disconnect', dispatch: 'cancel' };

export interface LinkServerOptions extends Address {
  key: string | Buffer;
  services: Partial<Services>;
  isReady?: () => Promise<boolean>;
}

/** Offers services to the other processes that hold its key. */
export class LinkServer {
  readonly instance = newId('replica');
  isDraining = false;
  private readonly server: ServerTCP;
  private underWay = 0;

  static async listen(options: LinkServerOptions): Promise<LinkServer> {
    const link = new LinkServer(options);
    const error = await new Promise((resolve) => link.server.listen(resolve));
    if (error) throw new SetupError(`Cannot listen on ${options.host}:${options.port} (${messageOf(error)}).`);
    return link;
  }

  private constructor({ host, port, key, services, isReady = async () => true }: LinkServerOptions) {
    // Nest's own bound would hold pings and cancellations back too. The gateway and the executor bound the work.
    const options = { host, port, tlsOptions: serverTls(key), socketClass: LineSocket, maxConcurrentMessages: 0 };
    this.server = new ServerTCP(options);
    this.server.addHandler(STATUS, async (): Promise<Response> => {
      const state = this.isDraining ? 'draining' : (await isReady()) ? 'ready' : 'starting';
      return { reply: { instance: this.instance, state } satisfies Status };
    });
    for (const [name, service] of Object.entries(services) as [keyof Services, unknown][]) {
      for (const [method, kind] of Object.entries(METHODS[name])) {
        const handle = this.handlerOf(service as Record<string, Method>, name, method, kind === 'once');
        this.server.addHandler(`${name}/${method}`, async (request: Request) => handle(request));
      }
    }
  }

  get port(): number {
    return (this.server.unwrap<Server>().address() as AddressInfo).port;
  }

  /** Turns new work away, and waits for what is under way. */
  async drain(): Promise<void> {
    this.isDraining = true;
    const deadline = performance.now() + DRAIN_MS;
    // The last pause lets the last replies leave.
    do await sleep(DRAIN_CHECK_MS);
    while (this.underWay > 0 && performance.now() < deadline);
  }

  async close(): Promise<void> {
    await sleep(DRAIN_CHECK_MS);
    await this.server.close();
  }

  private handlerOf(
    service: Record<string, Method>,
    name: string,
    method: string,
    isOnce: boolean,
  ): (request: Request) => Observable<Response> {
    const run = (service[method] as Method).bind(service);
    const undo = service[UNDO[method] ?? '']?.bind(service);
    const rpc = `${name}/${method}`;
    return ({ request, wantsEvents, traceparent: parent }) =>
      new Observable((responses) => {
        let isAnswered = false;
        const answer = (response: Response): void => {
          isAnswered = true;
          responses.next(response);
          responses.complete();
        };
        if (isOnce && this.isDraining) return answer({ draining: true });

        const work = (): Promise<unknown> =>
          run(request, wantsEvents ? (event) => responses.next({ event }) : undefined);
        const traced = async (): Promise<unknown> =>
          parent
            ? inSpan(rpc, { kind: SpanKind.SERVER, parent, attributes: { 'rpc.method': rpc } }, work)
            : outsideTrace(work);
        void traced()
          .then((value) => ({ reply: value ?? null }), responseTo)
          .then(answer);
        if (isOnce) this.underWay++;
        return () => {
          if (isOnce) this.underWay--;
          if (isAnswered || !undo) return;
          const { callId, lingerMs } = request as { callId?: string; lingerMs?: number };
          if (lingerMs === undefined) void undo(request);
          else setTimeout(() => void undo({ callId }), lingerMs).unref();
        };
      });
  }
}

/** An unforeseen error's text may hold anything, so it stays in this process's log. */
function responseTo(error: unknown): Response {
  if (error instanceof Refusal) {
    const { code, message, retryAfterSeconds } = error;
    return { refusal: { code, message, retryAfterSeconds } };
  }
  log.error({ err: error }, 'a request failed');
  return { failure: "Another of Toolgate's services failed. Its log has the cause." };
}
