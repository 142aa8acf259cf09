import type { GatewayEvent } from '@toolgate/contracts';

export type ApprovalRequested = Extract<GatewayEvent, { type: 'ToolApprovalRequest' }>;

/** `title` and `lines` hold names that users chose, so each channel must show them as plain text. */
export interface Notice {
  title: string;
  lines: string[];
  url?: string;
}

/** It leaves the arguments out: a channel has more readers than approvers, and a decision rests on the exact request. */
export function approvalNotice({
  agent,
  user,
  tool,
  tenant,
  class: toolClass,
  risk,
  reasons,
  expiresAt,
  approvalId,
  url = '',
}: ApprovalRequested): Notice {
  return {
    title: `Approval needed: ${tool}`,
    lines: [
      `${agent}${user === null ? '' : `, for ${user},`} asks in tenant ${tenant}.`,
      `Class ${toolClass}, ${risk} risk. Held because ${reasons.join('; ')}.`,
      `It expires at ${expiresAt}. To read and decide it: toolgate approve ${approvalId}`,
    ],
    url,
  };
}

export function accessNotice({
  agent,
  user,
  server,
  tenant,
  requestId,
}: Extract<GatewayEvent, { type: 'AccessRequest' }>): Notice {
  return {
    title: `Access requested: ${server}`,
    lines: [
      `${user ?? agent} asks for access to the server ${server}, in tenant ${tenant}.`,
      `To read the request: toolgate access. To grant it: toolgate access approve ${requestId}`,
    ],
  };
}
