import { messageOf, Refusal } from './errors.ts';
import { LIMITS } from './limits.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });
const NUMBER = /-?\d+(\.\d+)?([eE][+-]?\d+)?/y;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;
/** Every integer this short is exact. */
const EXACT_DIGITS = 15;

const invalid = (detail: string): Refusal => new Refusal('invalid_request', detail);
const excerpt = (text: string): string => (text.length > 60 ? `${text.slice(0, 60).toWellFormed()}…` : text);

/**
 * Parses a request body, refusing JSON that two readers could take differently, since a hash must stand for one meaning:
 * duplicate keys, lone surrogates, and numbers that a double cannot hold.
 */
export function parseStrictJson(body: Uint8Array): unknown {
  if (body.length === 0) return undefined;
  try {
    const text = utf8.decode(body);
    checkTokens(text);
    return JSON.parse(text);
  } catch (error) {
    // V8's own message quotes the body, which may hold a secret.
    const where = /at position \d+/.exec(messageOf(error))?.[0];
    throw error instanceof Refusal ? error : invalid(`The body is not valid UTF-8 JSON${where ? ` ${where}` : ''}.`);
  }
}

/** One pass, before parsing, so that a deep body is refused before it is built. Syntax is left to JSON.parse. */
function checkTokens(text: string): void {
  const mayHaveSurrogates = SURROGATE_ESCAPE.test(text);
  /** For each open object, its keys so far. Undefined stands for an array. */
  const open: (Set<string> | undefined)[] = [];
  let keysAwaitingOne: Set<string> | undefined;
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === '"') {
      const end = endOfString(text, at);
      if (keysAwaitingOne || mayHaveSurrogates) checkString(text, at, end, keysAwaitingOne);
      keysAwaitingOne = undefined;
      at = end;
    } else if (character === '{' || character === '[') {
      keysAwaitingOne = character === '{' ? new Set() : undefined;
      if (open.push(keysAwaitingOne) > LIMITS.requestDepth)
        throw invalid(`The body is nested more than ${LIMITS.requestDepth} levels deep.`);
    } else if (character === '}' || character === ']') open.pop();
    else if (character === ',') keysAwaitingOne = open.at(-1);
    else if (character === '-' || (character >= '0' && character <= '9')) at = checkNumber(text, at);
  }
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}

function unescaped(literal: string, start: number): string {
  try {
    return JSON.parse(literal) as string;
  } catch {
    throw invalid(`The body is not valid UTF-8 JSON: the string at position ${start} is malformed.`);
  }
}

function checkString(text: string, start: number, end: number, siblingKeys: Set<string> | undefined): void {
  const literal = text.slice(start, end + 1);
  const value = literal.includes('\\') ? unescaped(literal, start) : literal.slice(1, -1);
  if (!value.isWellFormed())
    throw invalid('A string has a lone surrogate, which is not Unicode text. Send whole characters.');
  if (siblingKeys?.has(value)) throw invalid(`The key ${excerpt(literal)} appears twice in one object. Send it once.`);
  siblingKeys?.add(value);
}

/** Returns the index of the number's last character. */
function checkNumber(text: string, start: number): number {
  NUMBER.lastIndex = start;
  const [literal, fraction, exponent] = NUMBER.exec(text) ?? ['-'];
  if (literal.length > EXACT_DIGITS || exponent) {
    const size = Math.abs(Number(literal));
    const isInexactInteger = !fraction && !exponent && size >= 2 ** 53 && !/^-?9007199254740992$/.test(literal);
    if (isInexactInteger || size === Infinity)
      throw invalid(`The number ${excerpt(literal)} is too large to be kept exactly. Send it as a string.`);
  }
  return start + literal.length - 1;
}
