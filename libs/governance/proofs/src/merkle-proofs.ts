import { nodeHash } from './merkle-tree.ts';

/** The leaves from `start` up to `end`. Each hash in a proof is the root over one of these. */
export type LeafRange = readonly [start: number, end: number];

/** A full subtree of 2^level leaves, named by the leaf that completes it. */
export interface Subtree {
  lastLeaf: number;
  level: number;
}

export interface TreeHead {
  size: number;
  root: Buffer;
}

/** Where a range splits: after the largest power of two that is smaller than its length. */
function splitOf([start, end]: LeafRange): number {
  let width = 1;
  while (width * 2 < end - start) width *= 2;
  return start + width;
}

/** The full subtrees that make up a range of a proof, from left to right. */
export function subtreesOf([start, end]: LeafRange): Subtree[] {
  if (start === end) return [];
  const width = splitOf([start, end + 1]) - start;
  return [{ lastLeaf: start + width - 1, level: Math.round(Math.log2(width)) }, ...subtreesOf([start + width, end])];
}

/** From the root down towards the leaf `target` until `arrived`: where that ends, and the siblings passed, lowest first. */
function descend(
  size: number,
  target: number,
  arrived: (range: LeafRange) => boolean,
): { reached: LeafRange; siblings: LeafRange[] } {
  const siblings: LeafRange[] = [];
  let range: LeafRange = [0, size];
  while (!arrived(range)) {
    const split = splitOf(range);
    const [left, right]: [LeafRange, LeafRange] = [
      [range[0], split],
      [split, range[1]],
    ];
    siblings.unshift(target < split ? right : left);
    range = target < split ? left : right;
  }
  return { reached: range, siblings };
}

/** RFC 9162's PATH, for 0 <= index < size. */
export function inclusionRanges(index: number, size: number): LeafRange[] {
  return descend(size, index, ([start, end]) => end - start === 1).siblings;
}

/** RFC 9162's PROOF, for 0 <= from <= size. */
export function consistencyRanges(from: number, size: number): LeafRange[] {
  if (from === 0) return [];
  const { reached, siblings } = descend(size, from - 1, ([, end]) => end === from);
  // When the earlier tree is itself a subtree, its root is known to the verifier and is left out.
  return reached[0] === 0 ? siblings : [reached, ...siblings];
}

export function provesInclusion(leaf: Buffer, index: number, hashes: Buffer[], { size, root }: TreeHead): boolean {
  if (!Number.isSafeInteger(index) || index < 0 || index >= size) return false;
  const ranges = inclusionRanges(index, size);
  if (ranges.length !== hashes.length) return false;
  return hashes
    .reduce(
      (below, sibling, at) =>
        (ranges[at] as LeafRange)[0] > index ? nodeHash(below, sibling) : nodeHash(sibling, below),
      leaf,
    )
    .equals(root);
}

/** Whether the later tree is the earlier one with leaves added, and nothing else changed. */
export function provesConsistency(earlier: TreeHead, hashes: Buffer[], later: TreeHead): boolean {
  if (earlier.size > later.size) return false;
  const ranges = consistencyRanges(earlier.size, later.size);
  if (ranges.length !== hashes.length) return false;
  if (earlier.size === 0) return true;
  let [earlierRoot, laterRoot] = [earlier.root, earlier.root];
  for (const [at, [start, end]] of ranges.entries()) {
    const sibling = hashes[at] as Buffer;
    if (end === earlier.size) [earlierRoot, laterRoot] = [sibling, sibling];
    else if (start >= earlier.size) laterRoot = nodeHash(laterRoot, sibling);
    else [earlierRoot, laterRoot] = [nodeHash(sibling, earlierRoot), nodeHash(sibling, laterRoot)];
  }
  return earlierRoot.equals(earlier.root) && laterRoot.equals(later.root);
}
