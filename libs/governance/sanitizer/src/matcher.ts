import { afterLineBreak, characterAt, isLineBreak, type Reading } from './characters.ts';
import { addSpan, type Span } from './spans.ts';

/** Knuth-Morris-Pratt for one needle, so that text which nearly matches all along is still read only once. */
export class Matcher {
  private borders: Uint32Array | undefined;

  constructor(
    readonly needle: string,
    private readonly rule: string,
  ) {}

  /** Reads from `from` for as long as a match is under way, adds those that complete, and returns where it stopped. */
  follow(text: string, from: number, reading: Reading, spans: Span[]): number {
    const { needle, rule } = this;
    const borders = (this.borders ??= bordersOf(needle));
    /** Where each of the last `needle.length` characters starts, as a ring. */
    const starts: number[] = [];
    let last: Span | undefined;
    let at = from;
    for (let seen = 0, matched = 0; at < text.length && (matched > 0 || seen === 0);) {
      const character = characterAt(text, at, reading.escape);
      if (isLineBreak(character & 0xffff)) {
        at = afterLineBreak(text, at, reading);
        continue;
      }
      starts[seen++ % needle.length] = at;
      at += character >>> 16;
      matched = advance(needle, borders, matched, character & 0xffff);
      if (matched < needle.length) continue;
      const start = starts[seen % needle.length] as number;
      if (last && start < last.end) last.end = at;
      else addSpan(spans, (last = { start, end: at, rule }));
      matched = borders[matched] as number;
    }
    return at;
  }
}

/** How much of the needle is matched after one more character. */
function advance(needle: string, borders: Uint32Array, matched: number, code: number): number {
  let length = matched;
  while (length > 0 && needle.charCodeAt(length) !== code) length = borders[length] as number;
  return needle.charCodeAt(length) === code ? length + 1 : 0;
}

/** For each length of prefix, the longest shorter prefix that is also its end. */
function bordersOf(needle: string): Uint32Array {
  const borders = new Uint32Array(needle.length + 1);
  for (let index = 1; index < needle.length; index++)
    borders[index + 1] = advance(needle, borders, borders[index] as number, needle.charCodeAt(index));
  return borders;
}
