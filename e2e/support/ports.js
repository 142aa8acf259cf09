import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const SPAN = 1000;
/** Each test worker has ports of its own, so that none takes one that another has chosen and is not using just now. */
const FIRST = 10_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 20) * SPAN;
let next = randomInt(SPAN);

/** A free loopback port below the ephemeral range, so that no outgoing connection takes it during a restart. */
export async function freePort() {
  for (;;) {
    const port = FIRST + (next++ % SPAN);
    const probe = createServer();
    const isFree = await new Promise((resolve) =>
      probe.once('error', () => resolve(false)).listen(port, '127.0.0.1', () => resolve(true)),
    );
    if (!isFree) continue;
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
}
