import { hash } from 'node:crypto';

/** V8 hashes a longer string by its length alone, so a Map of many such keys takes quadratic time. */
const LONGEST_HASHED = 16_383;

const digestOf = (text: string): string => hash('sha256', Buffer.from(text, 'utf16le'));

/** A map whose keys are a tool's texts, of any length. */
export class TextMap<Value> {
  private readonly short = new Map<string, Value>();
  private long: Map<string, Value> | undefined;

  get(text: string): Value | undefined {
    return text.length <= LONGEST_HASHED ? this.short.get(text) : this.long?.get(digestOf(text));
  }

  set(text: string, value: Value): void {
    if (text.length <= LONGEST_HASHED) this.short.set(text, value);
    else (this.long ??= new Map()).set(digestOf(text), value);
  }

  values(): Value[] {
    return [...this.short.values(), ...(this.long?.values() ?? [])];
  }
}
