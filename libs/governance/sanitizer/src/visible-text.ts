import { addSpan, joined, type Span } from './spans.ts';

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u;
const FIRST_INVISIBLE = 0xad;
/** For each code point up to the last invisible one: 0 until it is first seen, then 1 if it shows and 2 if not. */
const verdicts = new Uint8Array(0xe1000);

export const hasInvisible = (text: string): boolean => INVISIBLE.test(text);

/** How many code units the invisible character at `at` takes, or 0 if there is none. */
export function invisibleWidthAt(text: string, at: number): number {
  const code = text.codePointAt(at) ?? 0;
  if (code < FIRST_INVISIBLE || code >= verdicts.length) return 0;
  if ((verdicts[code] ||= hasInvisible(String.fromCodePoint(code)) ? 2 : 1) === 1) return 0;
  return code > 0xffff ? 2 : 1;
}

export function afterInvisible(text: string, start: number): number {
  let at = start;
  for (let width; (width = invisibleWidthAt(text, at)) > 0;) at += width;
  return at;
}

/** The text as a person sees it. */
export function visibleText(text: string): string {
  const bytes = Buffer.allocUnsafe(text.length * 2);
  let length = 0;
  for (let at = afterInvisible(text, 0); at < text.length; at = afterInvisible(text, at + 1)) {
    const unit = text.charCodeAt(at);
    bytes[length++] = unit;
    bytes[length++] = unit >>> 8;
  }
  return bytes.toString('utf16le', 0, length);
}

/** The text as it is written and, if that differs, as it is seen. */
export const viewsOf = (text: string): string[] => (hasInvisible(text) ? [text, visibleText(text)] : [text]);

/** Adds spans of `visibleText(text)` as spans of the text, each with the invisible characters inside it. */
export function addVisibleSpans(text: string, found: Span[], spans: Span[]): void {
  let at = afterInvisible(text, 0);
  let seen = 0;
  const placeOf = (index: number): number => {
    for (; seen < index; seen++) at = afterInvisible(text, at + 1);
    return at;
  };
  for (const { start, end, rule } of joined(found))
    addSpan(spans, { start: placeOf(start), end: placeOf(end - 1) + 1, rule });
}
