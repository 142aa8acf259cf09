import type { Socket } from 'node:net';
import { TcpSocket } from '@nestjs/microservices';
import { LineReader } from '@toolgate/host';

/** Pings go both ways twice a second, so a link that has been silent for this long has lost an end. */
const SILENCE_MS = 10_000;
/** Above anything that a request and a result within their limits can become. */
const MOST_BYTES = 384 * 1024 * 1024;

/** JSON lines. Nest's own framing writes each message by itself, and has no notion of a silent peer. */
export class LineSocket extends TcpSocket {
  private heardAt = performance.now();
  private readonly lines = new LineReader(MOST_BYTES, {
    line: (text) => this.emitMessage(text),
    overlong: () => this.socket.destroy(),
  });

  constructor(socket: Socket) {
    super(socket);
    socket.setNoDelay();
    const watch = setInterval(() => this.endIfSilent(), 1000).unref();
    socket.once('close', () => clearInterval(watch));
  }

  /** What is sent in one turn of the event loop leaves in one write. */
  protected handleSend(message: unknown): void {
    const line = `${JSON.stringify(message)}\n`;
    if (this.socket.writableCorked === 0) {
      this.socket.cork();
      setImmediate(() => this.socket.uncork());
    }
    this.socket.write(line);
  }

  protected handleData(data: Buffer): void {
    // A process that wakes from a long pause must not act on what was waiting: its work has been given to another.
    if (this.endIfSilent()) return;
    this.heardAt = performance.now();
    this.lines.push(data);
  }

  private endIfSilent(): boolean {
    if (performance.now() - this.heardAt > SILENCE_MS) this.socket.destroy();
    return this.socket.destroyed;
  }
}
