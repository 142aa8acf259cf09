import type { Approval, ApprovalStatus, Risk, ToolClass } from '@toolgate/contracts';
import { type CallApproval, type CallRecord, requestOf } from '@toolgate/ledger';
import type { Prisma } from '@toolgate/store';

export type GatedCall = CallRecord & { approval: CallApproval };

/** An approval's status follows from its verdict and its call, so the two can never disagree. */
export function approvalStatus({ status, approval }: GatedCall): ApprovalStatus {
  if (status === 'expired' || status === 'cancelled') return status;
  return approval.verdict ?? (status === 'awaiting_approval' ? 'pending' : 'void');
}

/** The calls whose approval has a status: `approvalStatus` as a query. */
export function callsWith(status: ApprovalStatus | undefined): Prisma.CallWhereInput {
  if (status === 'pending') return { status: 'awaiting_approval' };
  if (status === 'void') return { status: 'uncertain', approval: { verdict: null } };
  if (status === 'approved' || status === 'denied')
    return { approval: { verdict: status }, status: { notIn: ['expired', 'cancelled'] } };
  return { approval: { isNot: null }, status };
}

export function describeApproval(call: GatedCall): Approval {
  const { facts, approval } = call;
  return {
    id: approval.id,
    callId: facts.callId,
    status: approvalStatus(call),
    request: requestOf(call),
    requestHash: facts.requestHash,
    class: facts.class.effective as ToolClass,
    risk: facts.risk as Risk,
    reasons: approval.reasons,
    needs: approval.needs,
    decisions: approval.decisions.map(({ decision, by, via, at, note }) => ({ decision, by, via, at, note })),
    createdAt: facts.startedAt,
    expiresAt: approval.expiresAt,
  };
}
