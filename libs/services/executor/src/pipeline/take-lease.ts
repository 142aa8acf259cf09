import { runKey } from '@toolgate/identity';
import type { Parts } from '../parts.ts';
import { fail, type Permitted, type Stop } from './passage.ts';

/** A sandboxed tool runs under its run's lease or not at all: there is no fallback to the host. */
export function takeLease(
  call: Permitted,
  parts: Pick<Parts, 'adapter' | 'sessions'>,
): Promise<Stop | undefined> | undefined {
  const { tool, run, record } = call;
  if (tool.target.kind === 'sandbox') return leaseSandbox(call, parts);
  if (tool.target.kind === 'session') {
    const { callId, environment } = record.facts;
    call.carrier = {
      dispatch: (emit) =>
        parts.sessions.run({ callId, tool: tool.name, arguments: call.arguments }, { run, environment }, emit),
      cancel: async () => parts.sessions.cancel(callId),
    };
  }
  return undefined;
}

async function leaseSandbox(call: Permitted, { adapter }: Pick<Parts, 'adapter'>): Promise<Stop | undefined> {
  const { facts } = call.record;
  const grant = await adapter.lease({ runKey: runKey(call.caller, call.run.id) });
  if (!grant.granted) return fail('sandbox_unavailable', grant.message);
  const { leaseId, driver } = grant;
  facts.sandbox = { leaseId, driver, hosts: [] };
  call.carrier = {
    dispatch: (emit) =>
      adapter.dispatch({ callId: facts.callId, tool: call.tool.name, arguments: call.arguments, leaseId }, emit),
    cancel: () => adapter.cancel({ callId: facts.callId }),
  };
  return undefined;
}
