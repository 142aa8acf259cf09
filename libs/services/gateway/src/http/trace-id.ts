/** The trace id in a W3C `traceparent` value, which ties a receipt to the caller's own trace. */
export function traceIdOf(traceparent: unknown): string | null {
  return (
    (typeof traceparent === 'string' &&
      /^00-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}$/.exec(traceparent)?.[1]) ||
    null
  );
}
