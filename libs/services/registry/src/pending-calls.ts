import { type JSONRPCMessage, SERVER_INFO_META_KEY } from '@modelcontextprotocol/client';
import { type Emit, isJsonObject, type JsonObject, LIMITS, type Outcome, type ToolEvent } from '@toolgate/contracts';
import { type CallListener, unreadable } from './link.ts';

/** Allowed on top of a result's limit, for the JSON-RPC envelope around it. */
const ENVELOPE_BYTES = 1024;
/** What a proxy made with an MCP SDK says when its own upstream timed out or went away. */
const RELAYED_LOSS = /^(MCP error -3200[01]: )*(Request timed out|Connection closed)/;

interface Pending {
  resolve(outcome: Outcome): void;
  emit: Emit<ToolEvent>;
}

/** The calls sent on one connection that have no outcome yet. */
export class PendingCalls implements CallListener {
  private readonly pending = new Map<string, Pending>();

  constructor(private readonly onSettled: (callId: string, outcome: Outcome) => void) {}

  get size(): number {
    return this.pending.size;
  }

  has(callId: string): boolean {
    return this.pending.has(callId);
  }

  expect(callId: string, emit: Emit<ToolEvent>): Promise<Outcome> {
    return new Promise((resolve) => this.pending.set(callId, { resolve, emit }));
  }

  settle(callId: string, outcome: Outcome): void {
    const call = this.pending.get(callId);
    if (!call) return;
    this.pending.delete(callId);
    call.resolve(outcome);
    this.onSettled(callId, outcome);
  }

  settleAll(outcome: Outcome): void {
    for (const callId of this.pending.keys()) this.settle(callId, outcome);
  }

  take(message: JSONRPCMessage, bytesOf: (callId: string) => number): boolean {
    const { jsonrpc, id, method, params } = message as JsonObject;
    if (jsonrpc !== '2.0') return false;
    if (method === 'notifications/progress' && isJsonObject(params)) {
      const { progressToken, progress, total, message: text } = params;
      if (typeof progress !== 'number') return true;
      const update = {
        progress,
        ...(typeof total === 'number' && { total }),
        ...(typeof text === 'string' && { message: text }),
      };
      this.pending.get(String(progressToken))?.emit({ type: 'progress', ...update });
      return true;
    }
    if (typeof id !== 'string' || !id.startsWith('call_')) return false;
    // With a method, it is the call itself, printed by a server that logs its input. An answer would be printed too.
    if (method === undefined) this.settle(id, outcomeOfReply(message as JsonObject, bytesOf(id)));
    return true;
  }
}

function outcomeOfReply({ result, error }: JsonObject, bytes: number): Outcome {
  if (isJsonObject(error)) {
    const message = String(error.message);
    if (RELAYED_LOSS.test(message)) return { kind: 'unconfirmed', code: 'upstream_unavailable', message };
    return { kind: 'failed', code: 'tool_error', message };
  }
  if (!isJsonObject(result)) return unreadable('The reply had neither a result nor an error.');
  const { resultType = 'complete', ...answer } = result;
  if (resultType === 'input_required')
    return {
      kind: 'failed',
      code: 'tool_error',
      message: 'The tool asked for further input, which Toolgate does not relay.',
    };
  if (resultType !== 'complete') return unreadable('The reply was of a kind that Toolgate did not ask for.');
  if (bytes > LIMITS.resultBytes + ENVELOPE_BYTES)
    return { kind: 'oversized', isError: answer.isError === true, bytes };
  // This names the hop, not the result.
  if (isJsonObject(answer._meta)) delete answer._meta[SERVER_INFO_META_KEY];
  cutBelow(answer, LIMITS.resultDepth);
  return { kind: 'answered', result: answer };
}

/** Leaves a value that is too deep still too deep, for the executor to withhold, but shallow enough to be sent to it. */
function cutBelow(holder: JsonObject, levels: number): void {
  for (const key of Object.keys(holder)) {
    const value = holder[key];
    if (typeof value !== 'object' || value === null) continue;
    if (levels === 0) holder[key] = null;
    else cutBelow(value as JsonObject, levels - 1);
  }
}
