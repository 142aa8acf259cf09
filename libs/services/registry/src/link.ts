import type { JSONRPCMessage, JSONRPCRequest, Transport } from '@modelcontextprotocol/client';
import type { Outcome, ToolDefinition } from '@toolgate/contracts';

/** What a link reports about the tool calls that it carries. They are named by call id, which is also their JSON-RPC id. */
export interface CallListener {
  /** Whether the message belonged to a call. Anything else goes on to the SDK's client. */
  take(message: JSONRPCMessage, bytesOf: (callId: string) => number): boolean;
  settle(callId: string, outcome: Outcome): void;
}

/**
 * A transport to one server. The SDK's client uses it for the handshake and discovery. Tool calls go around that client,
 * so that nothing retries them, and so that it is always known whether one was sent.
 */
export interface Link {
  readonly transport: Transport;
  readonly stderr: string;
  /** Why the link closed, when it knows better than the SDK does. */
  readonly closeReason: string | undefined;
  /** Called once the SDK's client has connected. */
  attach?(): void;
  sendCall(request: JSONRPCRequest & { id: string }, definition: ToolDefinition, isModern: boolean): void;
  cancelCall(callId: string, isModern: boolean): void;
  /** Called once a call is settled. */
  forget?(callId: string): void;
  close(): Promise<void>;
}

export function cancellation(callId: string): JSONRPCMessage {
  return { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: callId } };
}

export function unreadable(message: string): Outcome {
  return { kind: 'unconfirmed', code: 'invalid_result', message };
}

export const TOO_LARGE_TO_READ = unreadable(
  'The reply was far over the 32 MiB limit for a result, so it was not read.',
);
