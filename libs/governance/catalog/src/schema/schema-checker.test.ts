import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compileSchema } from './compile.ts';
import { SchemaChecker } from './schema-checker.ts';

const checker = new SchemaChecker();
const problem = (schema, value, owner = 'a') =>
  checker.problemWith(schema, { subject: 'arguments', value, chars: JSON.stringify(value).length, owner });

const draft = (number) => `http://json-schema.org/draft-0${number}/schema#`;
const dated = (date) => `https://json-schema.org/draft/${date}/schema`;
const UNUSABLE = /^arguments cannot be checked, because the tool's schema is unusable: /;
const text = { type: 'string' };
const refWithSibling = { definitions: { text }, items: { $ref: '#/definitions/text', maxLength: 1 } };

describe('dialects', () => {
  test.each([
    ['draft-04 has a boolean exclusiveMinimum', { $schema: draft(4), minimum: 1, exclusiveMinimum: true }, 2, 1],
    ['draft-06 has a numeric one', { $schema: draft(6), exclusiveMinimum: 1 }, 2, 1],
    ['draft-07 has tuples in items', { $schema: draft(7), items: [text], additionalItems: false }, ['a'], ['a', 'b']],
    ['draft-07 has no prefixItems', { $schema: draft(7), prefixItems: [text], maxItems: 1 }, [1], [1, 2]],
    ['draft-07 ignores what is beside a $ref', { $schema: draft(7), ...refWithSibling }, ['ab'], [1]],
    ['2020-12 does not', { $schema: dated('2020-12'), ...refWithSibling }, ['a'], ['ab']],
    [
      '2019-09 has dependentRequired',
      { $schema: dated('2019-09'), dependentRequired: { a: ['b'] } },
      { b: 1 },
      { a: 1 },
    ],
    ['no $schema is 2020-12', { prefixItems: [text], items: false }, ['a'], [1]],
    ['so is an unversioned one', { $schema: 'http://json-schema.org/schema#', prefixItems: [text] }, ['a'], [1]],
    ['a root $ref', { $schema: draft(7), $ref: '#/definitions/text', definitions: { text } }, 'a', 1],
    [
      'recursive $defs',
      { $ref: '#/$defs/n', $defs: { n: { type: 'array', items: { $ref: '#/$defs/n' } } } },
      [[]],
      [[1]],
    ],
    ['unknown keywords and formats', { ...text, id: 'x', 'x-order': 1, format: 'colour' }, 'a', 1],
    ['$async', { $async: true, ...text }, 'a', 1],
    ['lookahead', { pattern: '^(?!admin)(?=.*\\d)' }, 'user1', 'admin1'],
    ['escapes from other languages', { pattern: '^a\\-\\_$' }, 'a-_', 'a'],
    ['Unicode classes', { pattern: '^\\p{L}$' }, 'é', '1'],
    ['formats', { format: 'date' }, '2024-02-29', '2023-02-29'],
    ['a decimal multipleOf', { multipleOf: 0.01 }, 19.99, 19.995],
    ['inherited names', { required: ['toString'] }, { toString: 1 }, {}],
    [
      'uniqueItems on objects',
      { uniqueItems: true },
      [1, '1', { valueOf: 1 }, { valueOf: 2 }],
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
    ['uniqueItems on any text', { uniqueItems: true, items: text }, ['a', 'b'], ['__proto__', '__proto__']],
  ])('%s', async (_name, schema, valid, invalid) => {
    expect(await problem(schema, valid)).toBeUndefined();
    expect(await problem(schema, invalid)).toMatch(/^arguments\S* (must|is) /);
  });

  test('a value is neither coerced nor given defaults', async () => {
    const value = { extra: 1 };
    expect(await problem({ properties: { a: { default: 1 } } }, value)).toBeUndefined();
    expect(value).toEqual({ extra: 1 });
    expect(await problem({ type: 'number' }, '1')).toBe('arguments must be number, not string');
  });
});

describe('a schema that cannot be used refuses every value', () => {
  test.each([
    [{ $schema: draft(3) }],
    [{ pattern: '(' }],
    [{ $ref: '#/$defs/missing' }],
    [{ items: { $async: true, ...text } }],
  ])('%j', async (schema) => expect(await problem(schema, {})).toMatch(UNUSABLE));

  test('a $ref that never ends', async () => {
    expect(await problem({ allOf: [{ $ref: '#' }] }, {})).toMatch(/^arguments (could not be checked|took too long)/);
  });

  test('a remote $ref, which is not fetched', async () => {
    const requests = [];
    const server = createServer((request, response) => response.end('{}', () => requests.push(request.url)));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    expect(await problem({ $ref: `http://127.0.0.1:${server.address().port}/a.json` }, {})).toMatch(UNUSABLE);
    expect(requests).toEqual([]);
  });
});

test("one tool's $id is not visible to another", async () => {
  const [$id, inner] = ['urn:example:tool', 'urn:example:inner'];
  expect(await problem({ $id, ...text, $defs: { a: { $id: inner } } }, 'a')).toBeUndefined();
  expect(await problem({ $id, type: 'number' }, 1)).toBeUndefined();
  for (const $ref of [$id, inner]) expect(await problem({ $ref }, 1)).toMatch(UNUSABLE);
});

describe('messages', () => {
  test('each fault has its place and what would be right', async () => {
    const schema = {
      properties: {
        mode: { enum: ['r', 'w'] },
        v: { const: 1 },
        'a/b': { items: { type: ['string', 'null'] } },
        n: { maximum: 5 },
      },
      required: ['path'],
      additionalProperties: false,
    };
    expect((await problem(schema, { mode: 'x', v: 2, 'a/b': [[]], n: 6, pth: 1 })).split('; ')).toEqual([
      'arguments.path is required',
      'arguments.pth is not allowed (allowed: mode, v, a/b, n)',
      'arguments.mode must be one of ["r","w"]',
      'arguments.v must be 1',
      'arguments.a/b.0 must be string or null, not array',
      'arguments.n must be <= 5',
    ]);
  });

  test('ten faults are given at most', async () => {
    const faults = (await problem({ items: text }, Array(50).fill(1))).split('; ');
    expect(faults.slice(9)).toEqual(['arguments.9 must be string, not number', 'and more']);
  });
});

describe('costly checks', () => {
  test('a catastrophic pattern is given up off the main thread, while other checks are answered', async () => {
    const schema = { pattern: '^(a+)+$' };
    const slow = problem(schema, `${'a'.repeat(60)}!`);
    expect(await Promise.race([slow, problem(text, 1, 'b')])).toBe('arguments must be string, not number');
    expect(await slow).toBe('arguments took too long to check against the schema; use shorter or simpler values');
    expect(await problem(schema, 'aaa')).toBeUndefined();
  });

  test('a large value is checked to its end', async () => {
    const schema = { items: { ...text, pattern: '^x+$' } };
    const values = Array(100_000).fill('x'.repeat(40));
    expect(await problem(schema, values)).toBeUndefined();
    expect(await problem(schema, [...values, 'y'])).toBe('arguments.100000 must match pattern "^x+$"');
  });

  test('uniqueItems reads each item once', () => {
    const check = compileSchema({ uniqueItems: true }, 'arguments', true);
    let reads = 0;
    const items = Array.from({ length: 5000 }, (_, id) => ({
      get id() {
        reads++;
        return id;
      },
    }));
    expect(check(items)).toBeUndefined();
    expect(reads).toBeLessThan(5 * items.length);
    expect(check([...items, { id: 7 }])).toBe('arguments must not repeat an item (7 and 5000 are the same)');
  });
});
