import { milliseconds } from '@toolgate/contracts';
import { hashJson } from '@toolgate/digest';
import { requestOf } from '@toolgate/ledger';
import { currentTraceparent } from '@toolgate/telemetry';
import type { Parts } from '../parts.ts';
import { fromStore, type Permitted, refuse, type Stop } from './passage.ts';

type Needs = Pick<Parts, 'approvals' | 'calls' | 'owner'>;

export function requireApproval(call: Permitted, parts: Needs): Promise<Stop | undefined> | undefined {
  const { record, gates } = call;
  return record.actionHash === null && record.approval === null && gates.length === 0
    ? undefined
    : awaitPeople(call, parts);
}

async function awaitPeople(call: Permitted, { approvals, calls, owner }: Needs): Promise<Stop | undefined> {
  const { record, tool, gates, snapshot } = call;
  const joinHash = call.line.attended && !record.approval ? record.facts.requestHash : null;
  const earlier = record.actionHash === null ? undefined : await fromStore(calls.unsettled(record, owner.id));
  if (earlier) {
    // A caller that has not yet heard how that call ended is told so by joining it.
    if (joinHash !== null && earlier.joinHash === joinHash) return { kind: 'joins', callId: earlier.id };
    const doubt = `The same action, ${earlier.id}, may already have happened`;
    if (tool.onUncertain === 'refuse')
      return refuse('uncertain_unresolved', `${doubt}. An approver must settle that call before it is tried again.`);
    record.warning = `${doubt}.`;
    if (gates.length > 0) gates.push(`the same action, ${earlier.id}, is uncertain and unsettled`);
  }
  if (record.approval) return checkStillTheSame(call);
  if (gates.length === 0) return undefined;

  const { expiresIn, mcpHold } = snapshot.config.approvals;
  const hold = await fromStore(
    approvals.hold(
      { ...record, joinHash },
      {
        reasons: gates,
        expiresInMs: milliseconds(expiresIn),
        holdMs: milliseconds(mcpHold),
        traceparent: currentTraceparent(),
      },
    ),
  );
  if (!hold) return { kind: 'overtaken' };
  if ('joins' in hold) return { kind: 'joins', callId: hold.joins };
  call.record = hold.held;
  return { kind: 'stored' };
}

/** The approval is for one hash. It is spent later, in `execute`, with the lease in hand. */
function checkStillTheSame({ record, tool, environments: [environment] }: Permitted): Stop | undefined {
  const requestNow = { ...requestOf(record), environment, toolDigest: tool.digest };
  if (hashJson(requestNow) === record.facts.requestHash) return undefined;
  return refuse(
    'tool_changed',
    'The tool or its environment changed after this call was made, so its approval no longer fits. Call again to ask anew.',
  );
}
