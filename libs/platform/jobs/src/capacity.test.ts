import { expect, test } from 'vitest';
import { Capacity } from './capacity.ts';

/** The holders take turns until none gets any more. */
function takeAll(capacity, holders) {
  const releases = holders.map(() => []);
  for (let isGrowing = true; isGrowing;) {
    const taken = holders.map((holder) => capacity.take(holder, 1));
    taken.forEach((release, n) => typeof release === 'function' && releases[n].push(release));
    isGrowing = taken.some((release) => typeof release === 'function');
  }
  return releases;
}

test.for([
  [['a'], [60]],
  [
    ['a', 'b'],
    [40, 40],
  ],
  [
    ['a', 'b', 'c'],
    [30, 30, 30],
  ],
])('greedy holders %j get %j of 120, and leave room for a newcomer', ([holders, shares]) => {
  const capacity = new Capacity(120);
  expect(takeAll(capacity, holders).map(({ length }) => length)).toEqual(shares);
  expect(capacity.take(holders[0], 1)).toBe('over-share');
  expect(capacity.take('newcomer', 1)).toBeTypeOf('function');
});

test('what is given back can be taken again', () => {
  const capacity = new Capacity(120);
  for (const release of takeAll(capacity, ['a'])[0]) release();
  expect(takeAll(capacity, ['b'])[0]).toHaveLength(60);
});

test('a request larger than a share runs alone, and then nothing else starts', () => {
  const capacity = new Capacity(16);
  const release = capacity.take('a', 100);
  expect(capacity.take('b', 1)).toBe('full');
  release();
  expect(capacity.take('b', 1)).toBeTypeOf('function');
});
