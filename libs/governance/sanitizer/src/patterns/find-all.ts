import { RE2JS } from 're2js';
import { addSpan, type Span } from '../spans.ts';

export interface Pattern {
  rule: string;
  expression: RE2JS;
}

export function compilePatterns(sources: Record<string, string>): Pattern[] {
  return Object.entries(sources).map(([name, source]) => ({
    rule: `pattern:${name}`,
    expression: RE2JS.compile(source),
  }));
}

/**
 * Every match, or nothing if `maySearch` says to stop. One search is linear, but each may read to the end of the text,
 * so the caller must limit the time.
 */
export function findAll(patterns: Pattern[], text: string, maySearch: () => boolean): Span[] | undefined {
  const spans: Span[] = [];
  for (const { rule, expression } of patterns) {
    const matcher = expression.matcher(text);
    for (;;) {
      if (!maySearch()) return undefined;
      if (!matcher.find()) break;
      addSpan(spans, { start: matcher.start(), end: matcher.end(), rule });
    }
  }
  return spans;
}
