import { openConnection } from './connection.js';

let messagesSent = 0;

/** Has each caller make one call after another until the time is up or `mostCalls` are made, and checks every answer. */
export async function runLoad(contender, { callers, seconds, signal, mostCalls = Infinity }) {
  const connections = await Promise.all(Array.from({ length: callers }, () => openConnection(contender.port)));
  try {
    const echoes = await Promise.all(connections.map((connection) => contender.caller(connection)));
    const latencies = [];
    const startedAt = performance.now();
    const deadline = startedAt + seconds * 1000;
    const lastMessage = messagesSent + mostCalls;

    const keepCalling = async (echo) => {
      do {
        signal.throwIfAborted();
        const message = `Message number ${++messagesSent}, which must come back as it was sent`;
        const sentAt = performance.now();
        const result = await echo(message);
        latencies.push(performance.now() - sentAt);
        if (result.isError || result.content?.[0]?.text !== message)
          throw new Error(`${contender.name} gave a wrong answer: ${JSON.stringify(result)}`);
      } while (performance.now() < deadline && messagesSent < lastMessage);
    };
    await Promise.all(echoes.map(keepCalling));
    // Work that is left for later is still work, so the clock runs until it is done.
    await contender.catchUp?.();

    const elapsedSeconds = (performance.now() - startedAt) / 1000;
    return {
      calls: latencies.length,
      perSecond: latencies.length / elapsedSeconds,
      p50: quantile(latencies, 0.5),
      p99: quantile(latencies, 0.99),
    };
  } finally {
    for (const connection of connections) connection.close();
  }
}

export function quantile(values, fraction) {
  const sorted = Float64Array.from(values).sort();
  const at = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(at)];
  return below + (sorted[Math.ceil(at)] - below) * (at % 1);
}
