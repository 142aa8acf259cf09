import { describeApproval } from '@toolgate/approvals';
import { type ApprovalsApi, Refusal } from '@toolgate/contracts';
import type { Parts } from '../parts.ts';
import type { CallMachinery } from './calls-api.ts';

export function approvalsApi(
  { approvals, snapshots }: Pick<Parts, 'approvals' | 'snapshots'>,
  { jobs, active }: CallMachinery,
): ApprovalsApi {
  return {
    listApprovals: ({ principal, query }) => approvals.list(principal.tenant, query),
    getApproval: async ({ principal, id }) => describeApproval(await approvals.get(principal.tenant, id)),

    async decide({ principal: { tenant, role, subject, keyId }, id, decision: { decision, requestHash, note } }) {
      if (role !== 'approver' && role !== 'admin')
        throw new Refusal('forbidden', 'Only an approver or an admin decides.');
      const decided = await approvals.decide(await approvals.get(tenant, id), requestHash, {
        decision,
        by: subject,
        via: keyId,
        at: new Date().toISOString(),
        note: note ? snapshots.of(tenant).secrets.redactor.message(note) : null,
      });
      jobs.follow(decided);
      active.announce(decided.facts.callId);
      return describeApproval(decided);
    },
  };
}
