import { type As, callerOf, type Principal, Refusal, type StartCall } from '@toolgate/contracts';
import type { Scope } from '@toolgate/ledger';

/** An agent sees its own calls, and with a pinned key those of that run. Every other role sees its tenant's. */
export function scopeOf(principal: Principal): Scope {
  return principal.role === 'agent' ? { ...callerOf(principal), runId: principal.runId } : { tenant: principal.tenant };
}

// The gateway has checked the role. These two hold even if another entrance forgets to.

export function requireAgent({ role }: Principal): void {
  if (role !== 'agent') throw new Refusal('forbidden', 'Only an agent key calls tools.');
}

export function requireApprover({ role }: Principal): void {
  if (role !== 'approver' && role !== 'admin') throw new Refusal('forbidden', 'Only an approver or an admin decides.');
}

/** A pinned key's calls are in its run, whether or not they say so. */
export function inPinnedRun(request: As<StartCall>): As<StartCall> {
  const {
    principal: { runId },
    call,
  } = request;
  if (runId === undefined) return request;
  if ((call.runId ?? runId) !== runId)
    throw new Refusal('forbidden', `This key works only in the run ${JSON.stringify(runId)}.`);
  return { ...request, call: { ...call, runId } };
}
