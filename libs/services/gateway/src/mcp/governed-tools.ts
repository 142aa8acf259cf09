import { Inject, Injectable } from '@nestjs/common';
import {
  type CallState,
  type Emit,
  EXECUTOR,
  type Executor,
  isOpen,
  JsonObject,
  Label,
  LIMITS,
  NewCall,
  PageQuery,
  type Principal,
  type ToolDefinition,
  type ToolEvent,
  type ToolResult,
} from '@toolgate/contracts';
import { z } from 'zod';
import { toRefusal } from '../http/problem.filter.ts';
import { parseInput } from '../http/schema.pipe.ts';
import { traceIdOf } from '../http/trace-id.ts';
import { attend, type Waiter } from './attend.ts';
import { callResult, refusalResult, WAIT_TOOL_NAME } from './call-result.ts';
import { Cancellations } from './cancellations.ts';

const WAIT_TOOL: ToolDefinition = {
  name: WAIT_TOOL_NAME,
  description:
    'Wait for a call that was answered as pending or still under way. Once a person has approved it, this runs it and returns its result.',
  inputSchema: {
    type: 'object',
    properties: { callId: { type: 'string', description: 'The id given in that answer' } },
    required: ['callId'],
  },
};

const WaitArguments = z.object({ callId: Label });

const CallParams = z.object({
  name: Label,
  arguments: JsonObject.optional(),
  _meta: z
    .object({
      'toolgate/idempotencyKey': Label.optional(),
      'toolgate/fencingToken': NewCall.shape.fencingToken,
      traceparent: z.unknown().optional(),
    })
    .optional(),
});

/** One MCP request, as far as the tools need to know it. */
export interface Visit {
  principal: Principal;
  runId: string | undefined;
  traceparent: unknown;
  /** Names the client's session, within which its request ids are unique. */
  session: string | null;
  isConnected(): boolean;
}

export interface ToolCall {
  id: string | number;
  params: unknown;
  progress?: Waiter['progress'];
}

/** The caller's tools as MCP sees them. The direct handler and the SDK both come here, so they answer alike. */
@Injectable()
export class GovernedTools {
  private readonly cancellations = new Cancellations();

  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  async list(
    { principal }: Visit,
    cursor: string | undefined,
  ): Promise<{ tools: ToolDefinition[]; nextCursor?: string }> {
    const query = parseInput(PageQuery, { limit: LIMITS.pageItems, cursor }, 'params');
    const { items, nextCursor } = await this.executor.listToolDefinitions({ principal, query });
    return { tools: cursor === undefined ? [...items, WAIT_TOOL] : items, nextCursor: nextCursor ?? undefined };
  }

  async call(visit: Visit, request: ToolCall): Promise<ToolResult> {
    try {
      const call = await this.begin(visit, request);
      return callResult(isOpen(call.status) || call.approval ? await this.hold(visit, request, call) : call);
    } catch (error) {
      return refusalResult(toRefusal(error));
    }
  }

  stopWaiting({ principal: { keyId }, session }: Visit, id: unknown): void {
    if (typeof id === 'string' || typeof id === 'number') this.cancellations.cancel({ keyId, session, id });
  }

  private begin({ principal, runId, traceparent }: Visit, { params, progress }: ToolCall): Promise<CallState> {
    const { name, arguments: args, _meta: meta } = parseInput(CallParams, params, 'params');
    if (name === WAIT_TOOL_NAME)
      return this.executor.getCall({ principal, id: parseInput(WaitArguments, args, 'arguments').callId, waitMs: 0 });
    const relay: Emit<ToolEvent> | undefined = progress && (({ type: _type, ...update }) => progress(update));
    return this.executor.startCall(
      {
        principal,
        call: { tool: name, arguments: args, runId, fencingToken: meta?.['toolgate/fencingToken'] },
        idempotencyKey: meta?.['toolgate/idempotencyKey'] ?? null,
        attended: true,
        waitMs: null,
        traceId: traceIdOf(meta?.traceparent ?? traceparent),
      },
      relay,
    );
  }

  private hold(
    { principal, session, isConnected }: Visit,
    { id, progress }: ToolCall,
    call: CallState,
  ): Promise<CallState> {
    return this.cancellations.during({ keyId: principal.keyId, session, id }, (isCancelled) =>
      attend(this.executor, principal, call, { progress, isGone: () => isCancelled() || !isConnected() }),
    );
  }
}
