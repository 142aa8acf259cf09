export interface Needle {
  text: string;
  rule: string;
}

export interface Span {
  start: number;
  end: number;
  rule: string;
}

const PERCENT = 0x25;
const BACKSLASH = 0x5c;
const NO_ESCAPE = -1;
const SHORT_ESCAPES: Record<string, number> = {
  '"': 0x22,
  "'": 0x27,
  '\\': 0x5c,
  '/': 0x2f,
  b: 8,
  f: 12,
  n: 10,
  r: 13,
  t: 9,
};

/** Needles are looked up by their first four characters, so a scan takes the same time however many there are. */
const PREFIX_CHARS = 4;
const FILTER_BITS = 16;

const roll = (prefix: number, code: number): number => (prefix << 8) | (code & 0xff);
const slotOf = (prefix: number): number => Math.imul(prefix, 0x9e3779b1) >>> (32 - FILTER_BITS);
const isLineBreak = (code: number): boolean => code === 10 || code === 13;

/** The value of `digits` hex digits, or -1. */
function hexAt(text: string, at: number, digits: number): number {
  let value = 0;
  for (let index = at; index < at + digits; index++) {
    const code = text.charCodeAt(index);
    const letter = code | 0x20;
    if (code >= 0x30 && code <= 0x39) value = value * 16 + code - 0x30;
    else if (letter >= 0x61 && letter <= 0x66) value = value * 16 + letter - 0x57;
    else return -1;
  }
  return value;
}

/** The character at `at`, reading through one kind of escape. Its width in the text is in the bits above 16. */
function characterAt(text: string, at: number, escape: number): number {
  const code = text.charCodeAt(at);
  if (code !== escape) return 0x10000 | code;
  if (escape === PERCENT) {
    const byte = hexAt(text, at + 1, 2);
    return byte < 0 ? 0x10000 | code : 0x30000 | byte;
  }
  const unit = text[at + 1] === 'u' ? hexAt(text, at + 2, 4) : -1;
  if (unit >= 0) return 0x60000 | unit;
  const short = SHORT_ESCAPES[text[at + 1] ?? ''];
  return short === undefined ? 0x10000 | code : 0x20000 | short;
}

/** Finds needles in text as written, percent-encoded or JSON-escaped, and across line breaks, in linear time. */
export class Scanner {
  private readonly filter = new Uint8Array(2 ** FILTER_BITS);
  private readonly byPrefix = new Map<number, Needle[]>();

  constructor(needles: Needle[]) {
    for (const needle of needles.toSorted((a, b) => b.text.length - a.text.length)) {
      let prefix = 0;
      for (let index = 0; index < PREFIX_CHARS; index++) prefix = roll(prefix, needle.text.charCodeAt(index));
      this.filter[slotOf(prefix)] = 1;
      const sharing = this.byPrefix.get(prefix);
      if (sharing) sharing.push(needle);
      else this.byPrefix.set(prefix, [needle]);
    }
  }

  /** Every match, in no order. They may overlap. */
  find(text: string): Span[] {
    const spans: Span[] = [];
    if (text.length < PREFIX_CHARS) return spans;
    this.scan(text, NO_ESCAPE, spans);
    if (text.includes('%')) this.scan(text, PERCENT, spans);
    if (text.includes('\\')) this.scan(text, BACKSLASH, spans);
    return spans;
  }

  private scan(text: string, escape: number, spans: Span[]): void {
    const starts = [0, 0, 0, 0];
    let prefix = 0;
    let seen = 0;
    let last: { needle: Needle; end: number } | undefined;
    for (let at = 0, character = 0; at < text.length; at += character >>> 16) {
      character = characterAt(text, at, escape);
      if (isLineBreak(character & 0xffff)) continue;
      starts[seen++ % PREFIX_CHARS] = at;
      prefix = roll(prefix, character);
      if (this.filter[slotOf(prefix)] === 0 || seen < PREFIX_CHARS) continue;
      const start = starts[seen % PREFIX_CHARS] as number;
      for (const needle of this.byPrefix.get(prefix) ?? []) {
        // A value that repeats itself would otherwise be compared again at every character of its own match.
        if (needle === last?.needle && start < last.end) break;
        const end = endOfMatch(text, start, escape, needle.text);
        if (end < 0) continue;
        last = { needle, end };
        spans.push({ start, end, rule: needle.rule });
        break;
      }
    }
  }
}

function endOfMatch(text: string, start: number, escape: number, needle: string): number {
  let at = start;
  for (let matched = 0; matched < needle.length;) {
    if (at >= text.length) return -1;
    const character = characterAt(text, at, escape);
    at += character >>> 16;
    if (!isLineBreak(character & 0xffff) && (character & 0xffff) !== needle.charCodeAt(matched++)) return -1;
  }
  return at;
}
