import { Refusal } from '@toolgate/contracts';
import { counter } from '@toolgate/telemetry';
import type { Capacity } from './capacity.ts';

const refusals = counter('toolgate_overload_refusals_total', 'Requests turned away for lack of room', ['limit']);

// A series that began at 1 would hide that first refusal from `increase()`.
for (const limit of ['process', 'tenant', 'target']) refusals.inc({ limit }, 0);

const OVER_SHARE = {
  tenant: 'This tenant has too many requests under way',
  target: 'Too many calls are already waiting for the server or sandbox of this tool',
};

/** Takes room, or refuses at once. Nothing queues, so nothing waits behind another's load. */
export function takeOrRefuse(
  capacity: Capacity,
  limit: keyof typeof OVER_SHARE,
  holder: string,
  amount: number,
): () => void {
  const taken = capacity.take(holder, amount);
  if (typeof taken === 'function') return taken;
  const isFull = taken === 'full' && limit === 'tenant';
  refusals.inc({ limit: isFull ? 'process' : limit });
  const why = isFull ? 'Toolgate is overloaded' : OVER_SHARE[limit];
  throw new Refusal(isFull ? 'unavailable' : 'rate_limited', `${why}, so nothing was run. Try again shortly.`, {
    retryAfterSeconds: 1,
  });
}
