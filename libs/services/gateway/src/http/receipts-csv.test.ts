import { expect, test } from 'vitest';
import { textCell } from './receipts-csv.ts';

test.each([
  ['coder', 'coder'],
  ['Zoë', 'Zoë'],
  ['marketing', 'marketing'],
  [null, ''],
  ['=1+1', "'=1+1"],
  ['+49 30', "'+49 30"],
  ['-bot', "'-bot"],
  ['@sam', "'@sam"],
  [' =1+1', "' =1+1"],
  ['＝1+1', "'＝1+1"],
  ['007', "'007"],
  ['1e5', "'1e5"],
  ['TRUE', "'TRUE"],
  ['MARCH1', "'MARCH1"],
  ['dec-25', "'dec-25"],
  ['a,b', '"a,b"'],
  ['say "hi"', '"say ""hi"""'],
  ['a;=1+1', `"a;'=1+1"`],
])('%j is written %j', (text, cell) => {
  expect(textCell(text)).toBe(cell);
});
