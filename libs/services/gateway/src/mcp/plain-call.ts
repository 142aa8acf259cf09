import { classifyInboundRequest, isJsonContentType, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { isJsonObject } from '@toolgate/contracts';
import type { FastifyRequest } from 'fastify';
import { headerOf } from '../http/admission.ts';
import type { ToolCall } from './governed-tools.ts';

const MODERN_VERSION = '2026-07-28';
const LEGACY_VERSIONS = new Set([
  undefined,
  ...SUPPORTED_PROTOCOL_VERSIONS.filter((version) => version < MODERN_VERSION),
]);

export type PlainCall = ToolCall & { isModern: boolean };

/**
 * The request, if it is one well-formed `tools/call` that wants no progress. Those skip the SDK, which would cost two
 * thirds of the throughput. Anything in doubt is left to it.
 */
export function plainCallOf(request: FastifyRequest): PlainCall | undefined {
  const { body, headers } = request;
  if (!isJsonObject(body) || body.method !== 'tools/call' || !isJsonContentType(headers['content-type']))
    return undefined;
  const { id, params } = body;
  if (!isJsonObject(params) || (typeof id !== 'string' && typeof id !== 'number')) return undefined;
  const { name, arguments: args = {}, _meta: meta = {}, ...rest } = params;
  if (
    typeof name !== 'string' ||
    !isJsonObject(args) ||
    !isJsonObject(meta) ||
    'progressToken' in meta ||
    Object.keys(rest).length > 0
  )
    return undefined;

  const protocolVersionHeader = headerOf(request, 'mcp-protocol-version');
  const mcpMethodHeader = headerOf(request, 'mcp-method');
  const { kind } = classifyInboundRequest({ httpMethod: request.method, protocolVersionHeader, mcpMethodHeader, body });
  const acceptsBoth = headers.accept?.includes('application/json') && headers.accept.includes('text/event-stream');
  const isLegacy = kind === 'legacy' && acceptsBoth && LEGACY_VERSIONS.has(protocolVersionHeader);
  const isModern =
    kind === 'modern' &&
    protocolVersionHeader === MODERN_VERSION &&
    mcpMethodHeader === 'tools/call' &&
    headers['mcp-name'] === name;
  return isLegacy || isModern ? { id, params, isModern } : undefined;
}
