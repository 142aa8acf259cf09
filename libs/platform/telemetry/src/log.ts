import { destination, pino, stdTimeFunctions } from 'pino';
import { currentSpan } from './tracing.ts';

const filters = new Set<(line: string) => string>();

/** JSON lines on stderr. */
export const log = pino(
  {
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    mixin() {
      const span = currentSpan()?.spanContext();
      return span ? { traceId: span.traceId, spanId: span.spanId } : {};
    },
    formatters: { level: (level) => ({ level }) },
    hooks: { streamWrite: (line) => [...filters].reduce((text, filter) => filter(text), line) },
  },
  destination({ fd: 2, sync: true }),
);

export function setLogLevel(level: string): void {
  log.level = level;
}

/** Passes every later log line through `filter`, which removes secrets. */
export function filterLog(filter: (line: string) => string): void {
  filters.add(filter);
}
