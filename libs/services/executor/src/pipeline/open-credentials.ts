import type { Parts } from '../parts.ts';
import { carrierOver } from './carrier.ts';
import { LATE_ANSWER_MS } from './execute.ts';
import { fail, type Permitted, type Stop } from './passage.ts';

/** An MCP server gets its secrets when it is started or connected to, so this stage sees that it has been. */
export async function openCredentials(
  call: Permitted,
  { upstreams, owner }: Pick<Parts, 'upstreams' | 'owner'>,
): Promise<Stop | undefined> {
  const { target } = call.tool;
  if (target.kind !== 'upstream') return undefined;
  const { facts } = call.record;
  const upstream = upstreams.get(facts.tenant, target.server);
  if (!upstream) return { kind: 'outdated' };
  const route = await upstream.connection();
  if (!route) {
    if (upstreams.get(facts.tenant, target.server) !== upstream) return { kind: 'outdated' };
    return fail(
      'upstream_unavailable',
      `The server ${target.server} is not available, so the call was not sent. ${upstream.state.error ?? 'It is still starting.'}`,
    );
  }
  facts.credentials = upstream.spec.credentials;

  const { callId } = facts;
  const { tool, definitionDigest } = target;
  // As with a timeout, an effect is left to finish if this executor is lost.
  const lingerMs = call.record.actionHash === null ? undefined : LATE_ANSWER_MS;
  call.carrier = carrierOver(call, owner, route, {
    code: 'upstream_unavailable',
    send: ({ host, connectionId }, emit) =>
      host.service.dispatch(
        { callId, connectionId, tool, definitionDigest, arguments: call.arguments, lingerMs },
        emit,
      ),
    renew(lapsed) {
      upstream.abandon(lapsed);
      return upstream.connection();
    },
  });
  return undefined;
}
