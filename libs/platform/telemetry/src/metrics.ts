import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

const registry = new Registry();
const registers = [registry];

export function counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
  return new Counter({ name, help, labelNames, registers });
}

export function durations<Label extends string>(name: string, help: string, labelNames: Label[]): Histogram<Label> {
  return new Histogram({ name, help, labelNames, buckets: SECONDS, registers });
}

export type Sample<Label extends string> = [labels: Partial<Record<Label, string>>, value: number];

/** Read when it is scraped. A value that is not known just then is left out. */
export function gauge<Label extends string>(
  name: string,
  help: string,
  labelNames: Label[],
  read: () => Sample<Label>[] | Promise<Sample<Label>[]>,
): void {
  const metric: Gauge<Label> = new Gauge({
    name,
    help,
    labelNames,
    registers,
    async collect() {
      const samples = await read();
      metric.reset();
      if (samples.length === 0 && labelNames.length === 0) metric.remove();
      for (const [labels, value] of samples) metric.set(labels, value);
    },
  });
}

/** Adds the process's own metrics, and gives the function that renders them all. */
export function startMetrics(): () => Promise<{ type: string; text: string }> {
  collectDefaultMetrics({ register: registry });
  return async () => ({ type: registry.contentType, text: await registry.metrics() });
}
