import { randomUUID } from 'node:crypto';

let lastTime = 0;
let sequence = 0;

/** An id that sorts by when it was made, which keeps inserts at the end of an index. */
export function newId(prefix: string): string {
  const now = Date.now();
  sequence = now === lastTime ? (sequence + 1) & 0xfff : 0;
  lastTime = now;
  const random = randomUUID();
  const time = now.toString(16).padStart(12, '0') + sequence.toString(16).padStart(3, '0');
  return `${prefix}_${time}${random.slice(0, 5)}${random.slice(24)}`;
}
