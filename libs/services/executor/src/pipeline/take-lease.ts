import { type Adapter, messageOf, NotSent } from '@toolgate/contracts';
import { runKey } from '@toolgate/identity';
import { log } from '@toolgate/telemetry';
import type { Parts } from '../parts.ts';
import type { Host } from '../replicas/host.ts';
import { carrierOver } from './carrier.ts';
import { fail, type Permitted, type Stop } from './passage.ts';

/** A sandboxed tool runs under its run's lease or not at all: there is no fallback to the host. */
export function takeLease(
  call: Permitted,
  parts: Pick<Parts, 'adapters' | 'sessions' | 'owner'>,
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

interface Lease {
  host: Host<Adapter>;
  leaseId: string;
}

async function leaseSandbox(call: Permitted, parts: Pick<Parts, 'adapters' | 'owner'>): Promise<Stop | undefined> {
  const lease = await leaseFromOwner(call, parts);
  if (typeof lease === 'string') return fail('sandbox_unavailable', lease);
  const { callId } = call.record.facts;
  call.carrier = carrierOver(call, parts.owner, lease, {
    code: 'sandbox_unavailable',
    send: ({ host, leaseId }, emit) =>
      host.service.dispatch({ callId, tool: call.tool.name, arguments: call.arguments, leaseId }, emit),
    renew: () => leaseFromOwner(call, parts).then((renewed) => (typeof renewed === 'string' ? undefined : renewed)),
  });
  return undefined;
}

/** The lease, or why there is none. */
async function leaseFromOwner(call: Permitted, parts: Pick<Parts, 'adapters'>): Promise<Lease | string> {
  const key = runKey(call.caller, call.run.id);
  try {
    const host = await parts.adapters.ownerOf(`run/${key}`);
    const grant = await host.service.lease({ runKey: key });
    if (!grant.granted) return grant.message;
    const { leaseId, driver } = grant;
    call.record.facts.sandbox = { leaseId, driver, hosts: [] };
    return { host, leaseId };
  } catch (error) {
    if (error instanceof NotSent) return leaseFromOwner(call, parts);
    log.warn({ reason: messageOf(error), callId: call.record.facts.callId }, 'could not lease a sandbox');
    return "No sandbox could be leased. Try again shortly; the operator's log has the cause.";
  }
}
