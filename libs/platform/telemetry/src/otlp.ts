import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { messageOf, SetupError } from '@toolgate/contracts';
import { PRODUCT } from '@toolgate/host';

const EXPORTERS = new Map([
  ['http/protobuf', ProtobufExporter],
  ['http/json', JsonExporter],
]);

/** Sets the SDK up. It reads the endpoint, headers and sampler from the standard variables itself. */
export function exportSpans(service: string, report: (reason: string) => void): () => Promise<void> {
  const { OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: own, OTEL_EXPORTER_OTLP_PROTOCOL: shared } = process.env;
  const Exporter = EXPORTERS.get(own || shared || 'http/protobuf');
  if (!Exporter)
    throw new SetupError(
      'OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json. Collectors take those on port 4318.',
    );
  const provider = new NodeTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': service, 'service.version': PRODUCT.version }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new Exporter())],
  });
  provider.register({ propagator: new W3CTraceContextPropagator() });
  setGlobalErrorHandler((error) => report(messageOf(error)));
  return () => provider.shutdown().catch((error: unknown) => report(messageOf(error)));
}
