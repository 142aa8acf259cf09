import { Duplex } from 'node:stream';
import type { EngineRequest } from './worker.ts';

/** AuthenticationOk, then ReadyForQuery. */
const WELCOME = Buffer.from('520000000800000000' + '5a0000000549', 'hex');
const STARTUP = 0;
const TERMINATE = 'X'.charCodeAt(0);
/** Sync and Query: after these the client waits for an answer. */
const ENDS_EXCHANGE = new Set(Buffer.from('SQ'));

/** What `pg` takes for a socket. It writes one whole message at a time, and each exchange goes to the engine in one piece. */
export class EngineSocket extends Duplex {
  private unsent: Buffer[] = [];

  constructor(private readonly exchange: (request: EngineRequest) => Promise<Buffer>) {
    super({ allowHalfOpen: false });
  }

  connect(): void {
    queueMicrotask(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {}

  unref(): void {}

  override _read(): void {}

  override _write(message: Buffer, _encoding: string, done: () => void): void {
    const type = message[0] ?? TERMINATE;
    // The engine has one session for good, so a new client first clears what the last one left in it.
    if (type === STARTUP) this.deliver(this.exchange('reset').then(() => WELCOME));
    else if (type !== TERMINATE) this.unsent.push(message);
    if (ENDS_EXCHANGE.has(type)) this.deliver(this.exchange(Buffer.concat(this.unsent.splice(0))));
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  private deliver(reply: Promise<Buffer>): void {
    reply.then(
      (bytes) => this.push(bytes),
      (error: Error) => this.destroy(error),
    );
  }
}
