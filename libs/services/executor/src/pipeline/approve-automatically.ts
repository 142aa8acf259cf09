import { type Covered, unmet } from '@toolgate/approvals';
import type { Need } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import type { CallApproval } from '@toolgate/ledger';
import { type ApprovalTerms, autoRuleFor, type Classification } from '@toolgate/policy';
import type { Parts } from '../parts.ts';
import { fromStore, type Permitted } from './passage.ts';

type Needs = Pick<Parts, 'timedApprovals' | 'snapshots'>;

interface Gated {
  classification: Classification;
  terms: ApprovalTerms;
  grounds: Pick<CallApproval, 'reasons' | 'takesPerson' | 'holdMs'>;
}

export function mayStillApprove(tenant: string, via: string, snapshots: Parts['snapshots']): boolean {
  return via === 'operator' || snapshots.stillTrusts(tenant, via, ['approver', 'admin']);
}

/** A timed approval counts for as long as its maker's own word would. */
export async function timedApprovalFor(
  call: Covered,
  needs: Need[],
  { timedApprovals, snapshots }: Needs,
): Promise<{ id: string; by: string } | undefined> {
  const { config } = snapshots.of(call.tenant);
  const found = (await timedApprovals.covering(call)).find(
    ({ decision }) =>
      mayStillApprove(call.tenant, decision.via, snapshots) && unmet(needs, [decision], config, call.user).length === 0,
  );
  return found && { id: found.id, by: found.decision.by };
}

/** The approval that an auto rule or a timed approval gives a gated call, if one does. */
export async function approveAutomatically(
  call: Permitted,
  { classification, terms, grounds }: Gated,
  parts: Needs,
): Promise<Permitted['automatic']> {
  if (grounds.takesPerson) return undefined;
  const { tool, caller, environments, record } = call;
  const rule = autoRuleFor(
    call.snapshot,
    { tool, agent: caller.agent, environments, arguments: call.arguments },
    classification,
    terms,
  );
  const timed = rule ? undefined : await fromStore(timedApprovalFor(record.facts, terms.needs, parts));
  const actor = rule ? { by: rule.name, via: rule.name } : timed && { by: timed.by, via: timed.id };
  if (!actor) return undefined;
  const approval: CallApproval = {
    ...grounds,
    id: newId('apr'),
    needs: [],
    decisions: [{ decision: 'approve', ...actor, at: new Date().toISOString(), note: null }],
    verdict: 'approved',
    expiresAt: new Date(Date.now() + terms.expiresInMs).toISOString(),
  };
  return { approval, timedId: timed?.id };
}
