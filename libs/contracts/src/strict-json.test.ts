import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStrictJson } from './strict-json.ts';

const parse = (body) => parseStrictJson(Buffer.from(body));
const refusal = (pattern) =>
  expect.objectContaining({ code: 'invalid_request', message: expect.stringMatching(pattern) });

test.each([
  ['{"a":1,"a":1}', /The key "a" appears twice/],
  ['{"a":1,"\\u0061":2}', /appears twice/],
  ['{"/":1,"\\/":2}', /appears twice/],
  ['[{"a":{"b":[1,{}]},"c":"\\\\","a":2}]', /appears twice/],
  ['{"__proto__":1,"__proto__":2}', /appears twice/],
  ['"\\ud800"', /lone surrogate/],
  ['["\\uDC00\\uD800"]', /lone surrogate/],
  ['{"\\udfff":1}', /lone surrogate/],
  ['9007199254740993', /too large to be kept exactly/],
  ['[-9007199254740993]', /too large/],
  ['{"a":100000000000000000000}', /too large/],
  ['1e999', /too large/],
  ['{"a":1,}', /not valid UTF-8 JSON at position 7/],
  ['{"a":1,"\\x":2}', /the string at position 7 is malformed/],
  ['"open', /not valid UTF-8 JSON/],
  ['-', /not valid UTF-8 JSON/],
  [' ', /not valid UTF-8 JSON/],
])('%s is refused', (body, pattern) => {
  expect(() => parse(body)).toThrow(refusal(pattern));
});

test.each([
  '[{"a":1},{"a":{"a":"a"}},"a","a"]',
  '{"a":"\\",\\"a\\":","A":"{[","a\\\\":1}',
  '["\\ud83d\\ude00","\\\\ud800","\\u0000"]',
  '[9007199254740992,-9007199254740992,"9007199254740993",0.12345678901234567890,1e21]',
  '{"__proto__":{"admin":true}}',
])('%s is read as JSON.parse reads it', (body) => {
  expect(JSON.stringify(parse(body))).toBe(JSON.stringify(JSON.parse(body)));
});

test('bytes that are not UTF-8 are refused, an encoded surrogate too', () => {
  for (const bytes of [[0xff], [0xed, 0xa0, 0x80]])
    expect(() => parse([0x22, ...bytes, 0x22])).toThrow(refusal(/UTF-8/));
});

test.each([
  ['[', ']'],
  ['{"a":', '}'],
])('64 levels of %s are read, and 65 are not', (open, close) => {
  const nested = (levels) => `${open.repeat(levels)}1${close.repeat(levels)}`;
  expect(parse(nested(64))).toEqual(JSON.parse(nested(64)));
  expect(() => parse(nested(65))).toThrow(refusal(/more than 64 levels/));
});

test('a syntax error does not quote the body', () => {
  expect(() => parse('{"value": hunter-two}')).toThrow(
    refusal(/^The body is not valid UTF-8 JSON( at position \d+)?\.$/),
  );
});

test('an empty body is no value', () => expect(parse('')).toBeUndefined());

test('on valid input it equals JSON.parse', () => {
  // JSON.stringify writes the doubles from 2^53 to 1e21 as integer literals, which are refused.
  const keepExact = (_key, value) =>
    typeof value === 'number' && Math.abs(value) > 2 ** 53 && Math.abs(value) < 1e21 ? 0 : value;
  const stringUnit = fc.oneof(
    fc.constantFrom(...'"\\{}[],:-1u'),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  );
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit }), fc.constantFrom('', '\t'), (value, indent) => {
      const body = JSON.stringify(value, keepExact, indent);
      const ascii = body.replace(
        /[\u0080-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );
      for (const text of [body, ascii]) expect(parse(text)).toEqual(JSON.parse(body));
    }),
    { seed: 1, numRuns: 500 },
  );
});
