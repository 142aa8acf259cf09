import { SanitizerConfig } from '@toolgate/contracts';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cleanResult } from './clean-result.ts';
import { fitSchema } from './fit-schema.ts';
import { Redactor } from './redactor.ts';
import { compileRules } from './rules/rules.ts';
import { Tally } from './tally.ts';

const UUID = '3f2b8c1e-9d4a-4c7b-8e21-5a6f7b8c9d0e';
const SECRETS = ['hunter-two', 'hunter-six', '493817', UUID];
const redactor = new Redactor(
  SECRETS.map((value) => ({ rule: 's', value })),
  compileRules(SanitizerConfig.parse({})),
);
const ajv = formats(new Ajv({ strict: false }));
const needing = (properties) => ({ properties, required: Object.keys(properties) });

async function fitted(structuredContent, schema, chars = 100) {
  const { unredacted } = await cleanResult({ content: [], structuredContent }, redactor, new Tally());
  return (await fitSchema(unredacted, chars, async (value) => ajv.validate(schema, value)))?.value;
}

const CASES = [
  [{ type: 'string' }, 'a hunter-two', 'a [redacted s]'],
  [{ type: 'string', format: 'uri' }, 'https://a.example/?k=hunter-two', 'https://a.example/?k=REDACTED'],
  [{ type: 'string', format: 'email' }, 'hunter-two@a.example', 'REDACTED@a.example'],
  [{ type: 'string', format: 'uuid' }, UUID, '00000000-0000-0000-0000-000000000000'],
  [{ type: 'string', pattern: '^[a-z]+-[a-z]{3}$' }, 'hunter-two', 'xxxxxx-xxx'],
  [{ type: 'string', maxLength: 6 }, '493817', '000000'],
  [{ type: ['integer', 'null'] }, 493817, null],
  [{ items: { type: 'integer' } }, [1, 493817], [1, 0]],
  [{ properties: { b: { enum: ['hunter-two'] } } }, { b: 'hunter-two', c: 1 }, { c: 1 }],
  [
    { propertyNames: { pattern: '^[\\w-]+$' }, minProperties: 3 },
    { 'hunter-two': 1, 'hunter-six': 2, REDACTED: 3 },
    { REDACTED_2: 1, REDACTED_3: 2, REDACTED: 3 },
  ],
];

test.each(CASES)('%j gets the plainest stand-in that fits', async (schema, given, expected) => {
  expect(await fitted({ a: given }, needing({ a: schema }))).toEqual({ a: expected });
});

test('each place gets its own stand-in, in any mix', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...CASES), { minLength: 1, maxLength: 8 }), async (cases) => {
      const column = (index) => Object.fromEntries(cases.map((row, at) => [`k${at}`, row[index]]));
      expect(await fitted(column(1), needing(column(0)))).toEqual(column(2));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('many places share one stand-in', async () => {
  const all = (item) => Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`k${at}`, item]));
  expect(await fitted(all(493817), { additionalProperties: { type: 'number' }, minProperties: 40 })).toEqual(all(0));
});

test('nothing fits where only the secret would, where the tool broke its own schema, or in a huge value', async () => {
  expect(await fitted({ a: 'hunter-two' }, needing({ a: { enum: ['hunter-two'] } }))).toBeUndefined();
  expect(await fitted({ a: 'hunter-two' }, { properties: { a: { type: 'number' } } })).toBeUndefined();
  expect(await fitted({ a: 493817 }, needing({ a: { type: 'number' } }), 8_000_000)).toBeUndefined();
});
