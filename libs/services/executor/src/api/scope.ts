import { callerOf, type Principal, Refusal } from '@toolgate/contracts';
import type { Scope } from '@toolgate/ledger';

/** An agent sees its own calls. Every other role sees its tenant's. */
export function scopeOf(principal: Principal): Scope {
  return principal.role === 'agent' ? callerOf(principal) : { tenant: principal.tenant };
}

// The gateway has checked the role. These two hold even if another entrance forgets to.

export function requireAgent({ role }: Principal): void {
  if (role !== 'agent') throw new Refusal('forbidden', 'Only an agent key calls tools.');
}

export function requireApprover({ role }: Principal): void {
  if (role !== 'approver' && role !== 'admin') throw new Refusal('forbidden', 'Only an approver or an admin decides.');
}
