import { setImmediate as nextTurn } from 'node:timers/promises';
import { isJsonObject } from '@toolgate/contracts';
import { type RenamedMember, withKeysApart } from './map-json.ts';
import { type Cover, coveredAndCut, marker, type Span } from './spans.ts';
import type { TextMap } from './text-map.ts';

/** A result's `structuredContent` as the tool gave it, and what was found in the result's texts. It must not leave. */
export interface Unredacted {
  value: unknown;
  found: TextMap<Span[]>;
  textChars: number;
}

const LEFT_OUT = Symbol('left out');

/** What stands for a string, key or number that has something to redact, given its text under a cover. */
type StandIn = (value: string | number, under: (cover: Cover) => string) => unknown;

/** Keeps only the length, and the separators that formats ask for. */
function mask(letter: string, capital: string): StandIn {
  const maskOf = (unit: string): string => (/\d/.test(unit) ? '0' : /[A-Z]/.test(unit) ? capital : letter);
  const cover: Cover = ({ start, end }, text) => {
    const hidden = text.slice(start, end);
    const masked = hidden.replaceAll(/[^-_.:@ ]/g, maskOf);
    return masked === hidden ? '*'.repeat(hidden.length) : masked;
  };
  return (value, under) => (typeof value === 'number' ? 0 : under(cover));
}

/** From the plainest to the most easily taken for a real value. */
const STAND_INS: StandIn[] = [
  (_value, under) => under(marker),
  (_value, under) => under(() => 'REDACTED'),
  () => null,
  () => LEFT_OUT,
  mask('x', 'X'),
  mask('0', '0'),
];
const AS_GIVEN: StandIn = (value) => value;

/** Each trial copies and checks the whole value, so these bound the work. */
const MOST_PLACES = 16;
const MOST_CHARS_TRIED = 16_000_000;

/**
 * A redacted `structuredContent` that `isValid` accepts, if there is one. Starting from the value as given, it settles
 * one place at a time on the first stand-in that keeps the whole valid. The items of an array are one place.
 */
export async function fitSchema(
  unredacted: Unredacted,
  chars: number,
  isValid: (value: unknown) => Promise<boolean>,
): Promise<{ value: unknown } | undefined> {
  let trialsLeft = MOST_CHARS_TRIED / chars;
  if (trialsLeft < 1) return undefined;
  const places = new Set<string>();
  const given = rebuilt(unredacted, (place) => (places.add(place), AS_GIVEN));
  if (places.size === 0 || !(await isValid(given))) return undefined;

  const isOneByOne = places.size <= MOST_PLACES && places.size * STAND_INS.length <= trialsLeft;
  const chosen = new Map<string, StandIn>();
  let fitted: { value: unknown } | undefined;
  for (const together of isOneByOne ? [...places].map((place) => [place]) : [[...places]]) {
    fitted = undefined;
    for (const standIn of STAND_INS) {
      if (trialsLeft-- < 1) return undefined;
      await nextTurn();
      for (const place of together) chosen.set(place, standIn);
      const value = rebuilt(unredacted, (place) => chosen.get(place) ?? AS_GIVEN);
      if (await isValid(value)) fitted = { value };
      if (fitted) break;
    }
    if (!fitted) return undefined;
  }
  return fitted;
}

/** Names are kept short, whatever the keys. Places that come to share one only share a stand-in. */
const inside = (place: string, key: string): string => `${place.slice(-96)}/${key.slice(-64)}`;

function rebuilt({ value: root, found, textChars }: Unredacted, standInAt: (place: string) => StandIn): unknown {
  const leaf = (value: string | number, place: string, chars: number): unknown => {
    const text = String(value);
    const spans = found.get(text);
    if (spans) return standInAt(place)(value, (cover) => coveredAndCut(text, spans, cover, chars));
    if (typeof value === 'string') return coveredAndCut(text, [], marker, chars);
    return Number.isFinite(value) ? value : null;
  };
  // Leaving out an item would move those after it.
  const kept = (item: unknown): unknown => (item === LEFT_OUT ? null : item);

  const copy = (value: unknown, place: string): unknown => {
    if (typeof value === 'string') return leaf(value, place, textChars);
    if (typeof value === 'number') return leaf(value, place, Infinity);
    if (Array.isArray(value)) return value.map((item) => kept(copy(item, inside(place, '*'))));
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).flatMap(([key, item]): RenamedMember[] => {
      const renamed = leaf(key, inside(place, '#key'), Infinity);
      const copied = copy(item, inside(place, found.get(key) ? '*' : key));
      return typeof renamed === 'string' && copied !== LEFT_OUT ? [[key, renamed, copied]] : [];
    });
    return withKeysApart(value, members);
  };
  return kept(copy(root, ''));
}
