import { expect, test } from 'vitest';
import { SanitizerConfig } from './sanitizer.ts';

const problemWith = (section) => SanitizerConfig.safeParse(section).error?.issues[0].message;

test('everything built in is on by default', () => {
  expect(SanitizerConfig.parse({})).toEqual({ tokens: true, invisible: true, except: [], patterns: {} });
});

test.each(['', 'a*', 'a|', '^', '\\b', '\\Bx?', '\\b.?\\b', '(?m)^$', '(?i)(key)?'])(
  '%j can match nothing',
  (pattern) => {
    expect(problemWith({ patterns: { p: pattern } })).toMatch(/^can match the empty string/);
  },
);

test.each(['a+', '\\bEMP-\\d{6}\\b', '(?i)^key.*$', '\\s', 'a|\\n'])('%j is accepted', (pattern) => {
  expect(problemWith({ patterns: { p: pattern } })).toBeUndefined();
});

test.each([
  [{ patterns: { p: '(?=a)a' } }, /^must be an RE2 expression/],
  [{ patterns: { p: 'a{1000}b{1000}c{1000}' } }, /^is too large/],
  [{ patterns: { p: 'a'.repeat(1001) } }, /at most 1000 characters/],
  [{ except: ['token:githib'] }, /^must be a built-in rule: .*token:github/],
  [{ except: ['secret:token'] }, /^must be a built-in rule/],
  [{ secrets: false }, /^is not a known key/],
])('bad section %# is refused', (section, problem) => {
  expect(problemWith(section)).toMatch(problem);
});
