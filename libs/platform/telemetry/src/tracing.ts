import {
  type Attributes,
  context,
  propagation,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { Refusal } from '@toolgate/contracts';

export { SpanKind };
export type { Span };

/** Unset while tracing is off, which then costs a call nothing. */
let tracer: Tracer | undefined;

export interface SpanStart {
  kind?: SpanKind;
  attributes?: Attributes;
  /** A W3C `traceparent` to continue, in place of the current span. */
  parent?: unknown;
}

/** Starts sending spans, if an OTLP endpoint is set. The returned function sends what is left. */
export async function startTracing(service: string, report: (reason: string) => void): Promise<() => Promise<void>> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: shared, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: own } = process.env;
  if (!(shared || own) || process.env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return async () => {};
  const stop = (await import('./otlp.ts')).exportSpans(service, report);
  tracer = trace.getTracer('toolgate');
  return stop;
}

export function currentSpan(): Span | undefined {
  return tracer && trace.getActiveSpan();
}

export function currentTraceparent(): string | undefined {
  if (!tracer) return undefined;
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent;
}

/** A span takes names and codes, and never an argument, a result or a message, since those may hold a secret. */
export function inSpan<Result>(
  name: string,
  { parent, ...options }: SpanStart,
  work: (span?: Span) => Result | Promise<Result>,
): Result | Promise<Result> {
  if (!tracer) return work();
  const within =
    typeof parent === 'string' ? propagation.extract(ROOT_CONTEXT, { traceparent: parent }) : context.active();
  return tracer.startActiveSpan(name, options, within, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      markFailed(span, error instanceof Refusal ? error.code : (error as Error).name);
      throw error;
    } finally {
      span.end();
    }
  });
}

export function markFailed(span: Span | undefined, errorType: string): void {
  span?.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
}

/** For work that outlives the call which happened to start it. */
export function outsideTrace<Result>(work: () => Result): Result {
  return tracer ? context.with(ROOT_CONTEXT, work) : work();
}
