export interface Span {
  start: number;
  end: number;
  rule: string;
}

/** Adds what it finds in a text to `spans`, in any order. */
export type Finder = (text: string, spans: Span[]) => void;

/** Why a text or a result cannot be made safe. Its message follows "because". */
export class CannotSanitize extends Error {}

/** Bounds the memory that spans and their markers take. */
const MOST_SPANS = 250_000;

export function checkSpanCount(count: number): void {
  if (count > MOST_SPANS) throw new CannotSanitize(`it has more than ${MOST_SPANS} matches to redact`);
}

export function addSpan(spans: Span[], span: Span): void {
  checkSpanCount(spans.push(span));
}

/** In order, with overlapping spans joined under the rule of the first. */
export function joined(spans: Span[]): Span[] {
  if (spans.length < 2) return spans;
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push({ ...span });
  }
  return apart;
}

/** What is written in place of a span. */
export type Cover = (span: Span, text: string) => string;

export const marker: Cover = ({ rule }) => `[redacted ${rule}]`;

/** The text from `from` to `to`, with its joined spans covered. It is well-formed Unicode, as RFC 8785 requires. */
export function covered(text: string, spans: Span[], cover: Cover, from: number, to: number): string {
  let shown = '';
  let kept = from;
  for (const span of spans) {
    if (span.end <= from || span.start >= to) continue;
    shown += text.slice(kept, span.start) + cover(span, text);
    kept = span.end;
  }
  return (shown + text.slice(kept, to)).toWellFormed();
}

/**
 * The cut is measured in the text as it came, so that no amount of redaction brings into view a far edge where
 * something else has split a secret.
 */
export function coveredAndCut(text: string, spans: Span[], cover: Cover, chars: number): string {
  const shown = covered(text, spans, cover, 0, chars);
  return text.length > chars ? `${shown}… [cut at ${chars} characters]` : shown;
}
