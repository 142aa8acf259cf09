import { SanitizerConfig } from '@toolgate/contracts';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { cleanResult } from '../clean-result.ts';
import { Redactor } from '../redactor.ts';
import { compileRules } from '../rules/rules.ts';
import { Tally } from '../tally.ts';

const MARK = '[redacted pattern:p]';
const redactorOf = (p) => new Redactor([], compileRules(SanitizerConfig.parse({ patterns: { p } })));
const saying = (text) => ({ content: [{ type: 'text', text }] });
const clean = (raw, redactor) => cleanResult(raw, redactor, new Tally());

afterEach(() => vi.restoreAllMocks());

test('matches are those of an ordinary search, in short texts and long ones', async () => {
  const redactor = redactorOf('Q[0-9]{2,}');
  const texts = fc.string({ unit: fc.constantFrom('Q', '1', '23', ' ', '😀', 'é'), size: 'medium' });
  await fc.assert(
    fc.asyncProperty(texts, fc.constantFrom('', '.'.repeat(100_000)), async (text, padding) => {
      const { result } = await clean(saying(padding + text), redactor);
      expect(result.content[0].text.slice(padding.length)).toBe(text.replaceAll(/Q[0-9]{2,}/g, MARK));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('keys, numbers and text laced with invisible characters are searched, and an image is not', async () => {
  const image = { type: 'image', mimeType: 'image/png', data: 'AA123456' };
  const structuredContent = { 111111: 222222, 333333: '44\u200b4444' };
  expect((await clean({ content: [image], structuredContent }, redactorOf('\\d{6}'))).result).toEqual({
    content: [image],
    structuredContent: { [MARK]: MARK, [`${MARK}_2`]: MARK },
  });
});

test('a pattern cannot rename the parts of a result', async () => {
  expect((await clean({ ...saying('failed'), isError: true }, redactorOf('[a-z]+'))).result).toEqual({
    ...saying(MARK),
    isError: true,
  });
});

test('long texts of one length keep their own matches', async () => {
  const padding = '.'.repeat(20_000);
  const structuredContent = { texts: ['Q..', '..Q', '...'].map((end) => padding + end) };
  const { result } = await clean({ content: [], structuredContent }, redactorOf('Q'));
  expect(result.structuredContent.texts.map((text) => text.slice(20_000))).toEqual([`${MARK}..`, `..${MARK}`, '...']);
});

test('a match across the cut of a message or a log is redacted', async () => {
  vi.spyOn(performance, 'now').mockReturnValue(0);
  const redactor = redactorOf('EMP-\\d{6}');
  const long = `${'.'.repeat(4090)}EMP-123456${'.'.repeat(200_000)}`;
  for (const shown of [redactor.message(long), await redactor.patientMessage(long)])
    expect(shown.slice(4090)).toBe(`${MARK}… [cut at 4096 characters]`);
  expect(redactor.tail(`${'.'.repeat(200_000)}EMP-123456${'.'.repeat(4090)}`)).toBe(MARK + '.'.repeat(4090));
});

test('a search that cannot finish withholds its result, and the next one works', async () => {
  const redactor = redactorOf('a*[bc]|a');
  const [stuck, next] = await Promise.all(
    ['a'.repeat(200_000), `${'.'.repeat(200_000)}ab`].map((text) => clean(saying(text), redactor)),
  );
  expect(stuck.problem).toMatch(/^sanitizer\.patterns did not finish searching it in \d+ ms$/);
  expect(next.result.content[0].text.slice(200_000)).toBe(MARK);
});

test('a tenant that has spent its share of the main thread waits or is withheld, and no other is', async () => {
  let now = 0;
  // Each look at the clock costs a millisecond.
  vi.spyOn(performance, 'now').mockImplementation(() => now++);
  const [greedy, other] = [redactorOf('Q'), redactorOf('Q')];
  const withheld = '[This text was withheld, because sanitizer.patterns could not search it in time.]';
  expect([greedy.message('Q'.repeat(500)), greedy.message('Q'.repeat(20))]).toEqual([withheld, withheld]);
  expect(await greedy.patientMessage('Q'.repeat(20))).toBe(MARK.repeat(20));
  expect(other.message('Q'.repeat(20))).toBe(MARK.repeat(20));
  now += 1000;
  expect(greedy.message('Q'.repeat(20))).toBe(MARK.repeat(20));
});
