import type { InvisibleRule } from '@toolgate/contracts';
import { addSpan, type Finder } from '../spans.ts';
import { afterInvisible, invisibleWidthAt } from '../visible-text.ts';

const asTags = (text: string): string =>
  String.fromCodePoint(...Array.from(Buffer.from(text), (code) => 0xe0000 + code));

/** The only tag sequences that Unicode recommends. Under any other, a black flag could carry words. */
const FLAG_TAGS = ['gbeng', 'gbsct', 'gbwls'].map((region) => asTags(`${region}\x7f`));
const BLACK_FLAG = '\u{1f3f4}';
const RIGHT_TO_LEFT = /[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const AFTER_IDEOGRAPH = /(?<=\p{Ideographic})/uy;
const AFTER_VARIANT_BASE = /(?<=[0\P{ASCII}])/uy;

/** An emoji needs a selector and a joiner, and Persian or Indic text a joiner or two. */
const MOST_ZERO_WIDTH = 3;
/** Marks of direction pile up where isolates nest. */
const LONGEST_RUN = 7;

const within = (code: number, first: number, last: number): boolean => code >= first && code <= last;
const isTag = (code: number): boolean => within(code, 0xe0000, 0xe007f);
const isOverride = (code: number): boolean => code === 0x202d || code === 0x202e;
const opensRightToLeft = (code: number): boolean => code === 0x202b || code === 0x2067;
const isDirectional = (code: number): boolean =>
  code === 0x61c || within(code, 0x200e, 0x200f) || within(code, 0x202a, 0x202e) || within(code, 0x2066, 0x2069);

/** A selector that follows a character with no such variant says nothing, and can carry a byte. */
function isStraySelector(code: number, text: string, at: number): boolean {
  if (!within(code, 0xfe00, 0xfe0d) && !within(code, 0xe0100, 0xe01ef)) return false;
  const base = code > 0xffff ? AFTER_IDEOGRAPH : AFTER_VARIANT_BASE;
  base.lastIndex = at;
  return !base.test(text) || invisibleWidthAt(text, at - 1) > 0 || invisibleWidthAt(text, at - 2) === 2;
}

function afterFlag(text: string, at: number): number {
  if (!text.endsWith(BLACK_FLAG, at)) return at;
  return at + (FLAG_TAGS.find((tags) => text.startsWith(tags, at))?.length ?? 0);
}

/** Finds the runs of invisible characters that no writing system or emoji needs. */
export function invisibleFinder(rules: InvisibleRule[]): Finder {
  const findsTags = rules.includes('invisible:tags');
  const findsBidi = rules.includes('invisible:bidi');
  const findsZeroWidth = rules.includes('invisible:zero-width');

  return (text, spans) => {
    let hasRightToLeft: boolean | undefined;
    const reorders = (code: number): boolean =>
      isOverride(code) || (opensRightToLeft(code) && !(hasRightToLeft ??= RIGHT_TO_LEFT.test(text)));

    const ruleAgainst = (start: number, end: number): InvisibleRule | undefined => {
      let length = 0;
      let zeroWidth = 0;
      let hasStray = false;
      for (let at = start; at < end; at += invisibleWidthAt(text, at)) {
        const code = text.codePointAt(at) as number;
        if (findsBidi && reorders(code)) return 'invisible:bidi';
        if (isTag(code)) {
          if (findsTags) return 'invisible:tags';
          continue;
        }
        length++;
        if (!isDirectional(code)) zeroWidth++;
        hasStray ||= isStraySelector(code, text, at);
      }
      const carriesData = hasStray || zeroWidth > MOST_ZERO_WIDTH || length > LONGEST_RUN;
      return findsZeroWidth && carriesData ? 'invisible:zero-width' : undefined;
    };

    for (let at = 0; at < text.length; at++) {
      if (invisibleWidthAt(text, at) === 0) continue;
      const start = afterFlag(text, at);
      at = afterInvisible(text, start);
      const rule = ruleAgainst(start, at);
      if (rule) addSpan(spans, { start, end: at, rule });
    }
  };
}
