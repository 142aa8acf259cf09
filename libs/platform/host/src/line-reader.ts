const NEWLINE = 0x0a;
/** How much of each end of an overlong line is kept. A JSON-RPC id stands at one of them. */
const EDGE_BYTES = 1024;

export interface LineHandlers {
  line(text: string, bytes: number): void;
  overlong(edges: string): void;
}

/** Splits a stream into lines in linear time, and holds no more than `mostBytes` of any one. */
export class LineReader {
  private parts: Buffer[] = [];
  private bytes = 0;

  constructor(
    private readonly mostBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  push(chunk: Buffer): void {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      this.keep(chunk.subarray(from, end));
      from = end + 1;
      const { parts, bytes } = this;
      this.parts = [];
      this.bytes = 0;
      const text = (parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)).toString();
      if (bytes > this.mostBytes) this.handlers.overlong(text);
      else this.handlers.line(text, bytes);
    }
    if (from < chunk.length) this.keep(chunk.subarray(from));
  }

  private keep(part: Buffer): void {
    this.parts.push(part);
    this.bytes += part.length;
    if (this.bytes <= this.mostBytes) return;
    const head = Buffer.concat(this.parts, EDGE_BYTES);
    this.parts = [head, Buffer.concat(this.parts.slice(-2)).subarray(-EDGE_BYTES)];
  }
}
