/** Reads the few forms of the WebAssembly binary format that its JavaScript API does not show. */
export class WasmReader {
  private readonly bytes: Uint8Array;
  private at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw new Error('a section ends early');
    return byte;
  }

  /** An unsigned LEB128 of 32 bits. */
  number(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.byte();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new Error('a number is too long');
  }

  /** Bytes that follow their count. */
  sized(): Uint8Array {
    const length = this.number();
    this.at += length;
    if (this.at > this.bytes.length) throw new Error('a section ends early');
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** The sections of a module, or the subsections of its names. */
  *sections(): Generator<[id: number, content: WasmReader]> {
    while (this.at < this.bytes.length) yield [this.byte(), new WasmReader(this.sized())];
  }
}
