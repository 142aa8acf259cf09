import { hash } from 'node:crypto';

// The tree of RFC 9162, section 2.1. Sizes can pass 2^32, so there is no bit arithmetic on them.

export const HASH_BYTES = 32;
const INNER_NODE = Buffer.of(1);

export function leafHash(jws: string): Buffer {
  return hash('sha256', `\0${jws}`, 'buffer');
}

export function nodeHash(left: Uint8Array, right: Uint8Array): Buffer {
  return hash('sha256', Buffer.concat([INNER_NODE, left, right]), 'buffer');
}

/** The root over adjacent full subtrees, given from left to right. */
export function rootOver(subtrees: Buffer[]): Buffer {
  return subtrees.length === 0
    ? hash('sha256', '', 'buffer')
    : subtrees.reduceRight((right, left) => nodeHash(left, right));
}

/** A tree that grows, in memory that does not: it keeps only the roots of its full subtrees, largest first. */
export class GrowingTree {
  constructor(
    public size = 0,
    readonly subtrees: Buffer[] = [],
  ) {}

  /** Returns the leaf's hash, then that of each full subtree which it completes. */
  append(leaf: Buffer): Buffer[] {
    const completed = [leaf];
    let top = leaf;
    for (let count = this.size++; count % 2 === 1; count = (count - 1) / 2) {
      top = nodeHash(this.subtrees.pop() as Buffer, top);
      completed.push(top);
    }
    this.subtrees.push(top);
    return completed;
  }

  root(): Buffer {
    return rootOver(this.subtrees);
  }
}
