import { currentSpan } from '@toolgate/telemetry';

/** The id that ties a receipt to its trace: this request's span's or, with tracing off, that of a W3C `traceparent`. */
export function traceIdOf(traceparent: unknown): string | null {
  return (
    currentSpan()?.spanContext().traceId ||
    (typeof traceparent === 'string' &&
      /^00-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}$/.exec(traceparent)?.[1]) ||
    null
  );
}
