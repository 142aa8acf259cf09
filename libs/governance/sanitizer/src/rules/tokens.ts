import type { TokenRule } from '@toolgate/contracts';
import { addSpan, type Finder } from '../spans.ts';
import { AWS_SECRET, AWS_SECRET_NAME, TOKEN_SHAPES } from './token-shapes.ts';

const SHORTEST_TOKEN = 20;
/** A token starts a word, or follows an escape or a terminal's colour code, which end in a letter or digit. */
const BOUNDARY = /(?:^|[^A-Za-z0-9]|\\[bfnrt]|\\u[0-9A-Fa-f]{4}|%(?:25)?[0-9A-Fa-f]{2}|\[[0-9;]{0,16}[mK])/;
/** How manuals write a token. */
const PLACEHOLDER = /(?:x{16}|X{16})$/;

/** V8 keeps a stack entry for each round of `{n,}`, and overflows on megabytes. For `*` it keeps none. */
const stackless = (source: string): string => source.replaceAll(/(\[[^\]]+\])\{(\d+),\}/g, '$1{$2}$1*');

/** Finds the tokens of the given rules, in one pass. */
export function tokenFinder(rules: TokenRule[]): Finder | undefined {
  // The boundary is checked after the prefix, so that ordinary text is passed over by its first letters alone.
  const choices = TOKEN_SHAPES.map(([rule, { source: prefix }, body]) => ({
    rule,
    source: `(${prefix}(?<=${BOUNDARY.source}${prefix})${stackless(body.source)})`,
  }))
    .concat({ rule: 'token:aws', source: `${AWS_SECRET_NAME.source}(${AWS_SECRET.source})` })
    .filter(({ rule }) => rules.includes(rule));
  if (choices.length === 0) return undefined;
  const anyToken = new RegExp(choices.map(({ source }) => source).join('|'), 'g');

  return (text, spans) => {
    if (text.length < SHORTEST_TOKEN) return;
    anyToken.lastIndex = 0;
    for (let match; (match = anyToken.exec(text));) {
      const groups = match.slice(1);
      const chosen = groups.findIndex((group) => group !== undefined);
      const token = groups[chosen] as string;
      const { rule } = choices[chosen] as { rule: TokenRule };
      if (PLACEHOLDER.test(token.slice(-16))) continue;
      addSpan(spans, { start: anyToken.lastIndex - token.length, end: anyToken.lastIndex, rule });
    }
  };
}
