import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { consistencyRanges, inclusionRanges, provesConsistency, provesInclusion, subtreesOf } from './merkle-proofs.ts';
import { GrowingTree, leafHash, rootOver } from './merkle-tree.ts';

const SEEDED = { seed: 9162, numRuns: 200 };

// The recursive definitions of RFC 9162, sections 2.1.1, 2.1.3.1 and 2.1.4.1, as an independent model.
const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
const splitAt = (count) => 2 ** Math.ceil(Math.log2(count) - 1);

function modelRoot(entries) {
  if (entries.length <= 1) return entries.length === 0 ? sha256() : sha256(Buffer.of(0), entries[0]);
  const k = splitAt(entries.length);
  return sha256(Buffer.of(1), modelRoot(entries.slice(0, k)), modelRoot(entries.slice(k)));
}

function modelPath(index, entries) {
  if (entries.length === 1) return [];
  const k = splitAt(entries.length);
  const [left, right] = [entries.slice(0, k), entries.slice(k)];
  return index < k ? [...modelPath(index, left), modelRoot(right)] : [...modelPath(index - k, right), modelRoot(left)];
}

function modelProof(from, entries, isWhole = true) {
  if (from === entries.length) return isWhole ? [] : [modelRoot(entries)];
  const k = splitAt(entries.length);
  const [left, right] = [entries.slice(0, k), entries.slice(k)];
  return from <= k
    ? [...modelProof(from, left, isWhole), modelRoot(right)]
    : [...modelProof(from - k, right, false), modelRoot(left)];
}

/** A log as the store keeps it: for each leaf, the hashes that it completed. */
function logOf(size) {
  const entries = Array.from({ length: size }, (_, index) => `entry ${index}`);
  const tree = new GrowingTree();
  const stored = entries.map((entry) => tree.append(leafHash(entry)));
  const hashesOver = (ranges) =>
    ranges.map((range) => rootOver(subtreesOf(range).map(({ lastLeaf, level }) => stored[lastLeaf][level])));
  return { entries, head: { size, root: tree.root() }, hashesOver };
}

const sizeAndPlace = fc.integer({ min: 1, max: 140 }).chain((size) => fc.tuple(fc.constant(size), fc.nat(size - 1)));

/** Every way of spoiling a proof by one hash. */
function spoiled(hashes) {
  const other = sha256('other');
  return [[...hashes, other], ...hashes.flatMap((_, at) => [hashes.with(at, other), hashes.toSpliced(at, 1)])];
}

test('the root is that of RFC 9162 at every size', () => {
  for (let size = 0; size <= 70; size++) {
    const { entries, head } = logOf(size);
    expect(head.root).toEqual(modelRoot(entries));
  }
});

test("an inclusion proof is the RFC's, and holds for its own leaf and place alone", () => {
  fc.assert(
    fc.property(sizeAndPlace, ([size, index]) => {
      const { entries, head, hashesOver } = logOf(size);
      const hashes = hashesOver(inclusionRanges(index, size));
      const leaf = leafHash(entries[index]);
      expect(hashes).toEqual(modelPath(index, entries));
      expect(provesInclusion(leaf, index, hashes, head)).toBe(true);
      expect(provesInclusion(leafHash('forged'), index, hashes, head)).toBe(false);
      for (const other of [index - 1, index + 1, size]) expect(provesInclusion(leaf, other, hashes, head)).toBe(false);
      for (const bad of spoiled(hashes)) expect(provesInclusion(leaf, index, bad, head)).toBe(false);
    }),
    SEEDED,
  );
});

test("a consistency proof is the RFC's, and fails for any other past", () => {
  fc.assert(
    fc.property(sizeAndPlace, fc.nat(), ([size, last], edit) => {
      const from = last + 1;
      const { entries, head, hashesOver } = logOf(size);
      const hashes = hashesOver(consistencyRanges(from, size));
      const past = entries.slice(0, from);
      const earlier = { size: from, root: modelRoot(past) };
      expect(hashes).toEqual(modelProof(from, entries));
      expect(provesConsistency(earlier, hashes, head)).toBe(true);
      expect(provesConsistency({ size: from, root: modelRoot(past.with(edit % from, 'edited')) }, hashes, head)).toBe(
        false,
      );
      expect(provesConsistency(earlier, hashes, { size, root: sha256('other') })).toBe(false);
      for (const bad of spoiled(hashes)) expect(provesConsistency(earlier, bad, head)).toBe(false);
    }),
    SEEDED,
  );
});

test('a log that has shrunk is not consistent', () => {
  expect(provesConsistency(logOf(5).head, [], logOf(4).head)).toBe(false);
});

test('proofs stay logarithmic, and exact, past 2^32 leaves', () => {
  const size = 2 ** 40 + 3;
  expect(inclusionRanges(2 ** 33 + 1, size)).toHaveLength(41);
  expect(inclusionRanges(size - 1, size)).toEqual([
    [2 ** 40, 2 ** 40 + 2],
    [0, 2 ** 40],
  ]);
  expect(subtreesOf([2 ** 40, size])).toEqual([
    { lastLeaf: 2 ** 40 + 1, level: 1 },
    { lastLeaf: 2 ** 40 + 2, level: 0 },
  ]);
});
