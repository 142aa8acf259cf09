import { describeApproval } from '@toolgate/approvals';
import { actorOf, type ApprovalsApi } from '@toolgate/contracts';
import type { Parts } from '../parts.ts';
import type { CallMachinery } from './calls-api.ts';
import { requireApprover } from './scope.ts';

export function approvalsApi(
  { approvals, snapshots }: Pick<Parts, 'approvals' | 'snapshots'>,
  { jobs, active }: CallMachinery,
): ApprovalsApi {
  return {
    listApprovals: ({ principal, query }) => approvals.list(principal.tenant, query),
    getApproval: async ({ principal, id }) => describeApproval(await approvals.get(principal.tenant, id)),

    async decide({ principal, id, decision: { decision, requestHash, note } }) {
      requireApprover(principal);
      const { tenant } = principal;
      const decided = await approvals.decide(await approvals.get(tenant, id), requestHash, {
        decision,
        ...actorOf(principal),
        at: new Date().toISOString(),
        note: note ? snapshots.of(tenant).secrets.redactor.message(note) : null,
      });
      jobs.follow(decided);
      active.changed.wakeEverywhere(decided.facts.callId);
      return describeApproval(decided);
    },
  };
}
