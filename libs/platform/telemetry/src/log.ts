import { destination, pino, stdTimeFunctions } from 'pino';

const filters = new Set<(line: string) => string>();

/** JSON lines on stderr. */
export const log = pino(
  {
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    hooks: { streamWrite: (line) => [...filters].reduce((text, filter) => filter(text), line) },
  },
  destination({ fd: 2, sync: true }),
);

/** Passes every later log line through `filter`, which removes secrets. */
export function filterLog(filter: (line: string) => string): void {
  filters.add(filter);
}
