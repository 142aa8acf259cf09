import { randomUUID } from 'node:crypto';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type AuthInfo,
  type CallToolResult,
  createMcpHandler,
  type ListToolsResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { isJsonObject, type JsonObject, type Progress, type ToolResult } from '@toolgate/contracts';
import { PRODUCT } from '@toolgate/host';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { headerOf, labelIn } from '../http/admission.ts';
import { toRefusal } from '../http/problem.filter.ts';
import { GovernedTools, type Visit } from './governed-tools.ts';
import { legacyDefinition } from './legacy-definition.ts';
import { plainCallOf } from './plain-call.ts';

interface SdkVisit extends Visit {
  /** As they were sent. A 2025 client may send several at once. */
  messages: JsonObject[];
}

/** /mcp. It keeps no session state, so any request can be served by itself. */
@Injectable()
export class McpEndpoint {
  private readonly viaSdk = toNodeHandler(
    createMcpHandler(({ authInfo, era }) => this.serverFor(authInfo?.extra?.visit as SdkVisit, era === 'modern')),
  );
  /** Never connected, so it speaks as to a 2025 client. */
  private readonly legacy = new McpServer(PRODUCT).server;

  constructor(private readonly tools: GovernedTools) {}

  async serve(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { principal, body } = request;
    const visit: Visit = {
      principal,
      runId: labelIn(request, 'Toolgate-Run'),
      traceparent: request.headers.traceparent,
      session: headerOf(request, 'mcp-session-id') ?? null,
      isConnected: () => !reply.raw.destroyed,
    };
    const plain = plainCallOf(request);
    if (plain) {
      const result = await this.tools.call(visit, plain);
      return void reply.send({
        jsonrpc: '2.0',
        id: plain.id,
        result: plain.isModern ? inModernForm(result) : this.inLegacyForm(result),
      });
    }

    const messages = [body].flat().filter(isJsonObject);
    for (const { method, params } of messages) {
      // The id holds no state. It only tells apart the request ids of clients that share a key.
      if (method === 'initialize') reply.raw.setHeader('mcp-session-id', randomUUID());
      if (method === 'notifications/cancelled' && isJsonObject(params))
        await this.tools.stopWaiting(visit, params.requestId);
    }
    const auth: AuthInfo = {
      token: '',
      clientId: principal.keyId,
      scopes: [],
      extra: { visit: { ...visit, messages } satisfies SdkVisit },
    };
    reply.hijack();
    await this.viaSdk(Object.assign(request.raw, { auth }), reply.raw, body);
  }

  private inLegacyForm(result: ToolResult): CallToolResult {
    return this.legacy.projectCallToolResult(result as CallToolResult, undefined);
  }

  private serverFor(visit: SdkVisit, isModern: boolean): McpServer {
    const mcp = new McpServer(PRODUCT);
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });

    server.setRequestHandler('tools/list', async ({ params }) => {
      try {
        const { tools, nextCursor } = await this.tools.list(visit, params?.cursor);
        return { tools: isModern ? tools : tools.map(legacyDefinition), nextCursor } as ListToolsResult;
      } catch (error) {
        const { code, message } = toRefusal(error);
        throw new ProtocolError(
          code === 'invalid_request' ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError,
          message,
        );
      }
    });

    server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
      const progressToken = params._meta?.progressToken;
      const progress =
        progressToken === undefined
          ? undefined
          : (update: Progress): void =>
              void mcpReq
                .notify({ method: 'notifications/progress', params: { ...update, progressToken } })
                .catch(() => undefined);
      // The SDK's copy of the arguments lacks any key named __proto__, so they are taken as they were sent.
      const [sent, ...alike] = visit.messages.filter(({ id }) => id === mcpReq.id);
      if (alike.length > 0)
        throw new ProtocolError(ProtocolErrorCode.InvalidRequest, 'Each request of a batch needs an id of its own.');
      const result = await this.tools.call(visit, { id: mcpReq.id, params: sent?.params, progress });
      return isModern ? (result as CallToolResult) : this.inLegacyForm(result);
    });
    return mcp;
  }
}

function inModernForm(result: ToolResult): ToolResult {
  return { ...result, resultType: 'complete', _meta: { ...result._meta, [SERVER_INFO_META_KEY]: PRODUCT } };
}
