import { callerOf, type Principal } from '@toolgate/contracts';
import type { Scope } from '@toolgate/ledger';

/** An agent sees its own calls. Every other role sees its tenant's. */
export function scopeOf(principal: Principal): Scope {
  return principal.role === 'agent' ? callerOf(principal) : { tenant: principal.tenant };
}
