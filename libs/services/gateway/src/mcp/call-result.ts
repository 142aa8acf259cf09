import type { CallState, Refusal, ToolResult } from '@toolgate/contracts';

export const WAIT_TOOL_NAME = 'toolgate_wait';

function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

export function refusalResult({ code, message }: Refusal): ToolResult {
  return errorResult(`Toolgate refused this request (${code}): ${message}`);
}

export function unknownResult(callId: string): ToolResult {
  return errorResult(
    `Toolgate lost track of this call, which may have run. Do not repeat it. Call ${WAIT_TOOL_NAME} with {"callId": "${callId}"} in a while for its outcome.`,
  );
}

/** The tool's own result; or, for a call that has none, text that tells a model what happened and what to do. */
export function callResult(call: CallState): ToolResult {
  const { id, status, receipt, approval, warning } = call;
  const result = call.result ?? errorResult(explain(call));
  return {
    ...result,
    _meta: {
      ...result._meta,
      'toolgate/call': { id, status, receiptId: receipt?.id, approvalId: approval?.id, warning },
    },
  };
}

function explain({ id, status, error, approval }: CallState): string {
  const comeBack = `Call ${WAIT_TOOL_NAME} with {"callId": "${id}"}`;
  const reason = error ? ` (${error.code}): ${error.message}` : '.';
  switch (status) {
    case 'awaiting_approval':
      return (
        `This call is pending: it needs a person's approval, and has not run. Ask the user to have it approved with ` +
        `\`toolgate approve ${approval?.id}\` before ${approval?.expiresAt}. ${comeBack} to wait for the decision; ` +
        'it runs once it is approved and you are waiting. Do not try to do the same thing another way.'
      );
    case 'approved':
    case 'running':
      return `This call is still under way. Do not repeat it. ${comeBack} for its outcome.`;
    case 'denied':
      return `Toolgate denied this call, and the tool did not run${reason}`;
    case 'uncertain':
      return `The outcome of this call is uncertain${reason}`;
    case 'expired':
    case 'cancelled':
      return `This call is ${status}${reason}`;
    case 'succeeded':
      return `This call succeeded${error ? reason : ', so do not repeat it. Its result has been erased.'}`;
    case 'failed':
      return `This call ${status}${reason}`;
  }
}
