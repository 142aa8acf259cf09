import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { PRODUCT } from '@toolgate/host';

const PATH = '/openapi.json';

/** The document is made from the routes' own schemas, on first request. */
export function serveOpenApi(app: NestFastifyApplication): void {
  let document: OpenAPIObject | undefined;
  app
    .getHttpAdapter()
    .getInstance()
    .get(PATH, { config: { access: 'public' } }, async () => (document ??= describe(app)));
}

function describe(app: NestFastifyApplication): OpenAPIObject {
  const base = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Toolgate')
    .setDescription('Each operation names who may use it in `x-access`.')
    .setVersion(PRODUCT.version)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'key' })
    .build();
  const document = SwaggerModule.createDocument(app, base, { operationIdFactory: (_controller, method) => method });
  const itself = {
    operationId: 'getOpenApi',
    summary: 'This document',
    'x-access': ['public'],
    responses: { 200: { description: 'OpenAPI 3.1' } },
  };
  return { ...document, paths: { ...document.paths, [PATH]: { get: itself } } };
}
