import type { Emit, Outcome, ToolEvent } from '@toolgate/contracts';
import type { Parts } from '../parts.ts';
import { fail, type Permitted, type Stop } from './passage.ts';

/** An MCP server gets its secrets when it is started or connected to, so this stage sees that it has been. */
export async function openCredentials(
  call: Permitted,
  { upstreams, registry }: Pick<Parts, 'upstreams' | 'registry'>,
): Promise<Stop | undefined> {
  const { target } = call.tool;
  if (target.kind !== 'upstream') return undefined;
  const { facts } = call.record;
  const upstream = upstreams.get(facts.tenant, target.server);
  if (!upstream) return { kind: 'outdated' };
  const connectionId = await upstream.connection();
  if (connectionId === undefined) {
    if (upstreams.get(facts.tenant, target.server) !== upstream) return { kind: 'outdated' };
    return fail(
      'upstream_unavailable',
      `The server ${target.server} is not available, so the call was not sent. ${upstream.state.error ?? 'It is still starting.'}`,
    );
  }
  facts.credentials = upstream.spec.credentials;

  const { callId } = facts;
  const send = (over: string, emit: Emit<ToolEvent>): Promise<Outcome> =>
    registry.dispatch(
      {
        callId,
        connectionId: over,
        tool: target.tool,
        definitionDigest: target.definitionDigest,
        arguments: call.arguments,
      },
      emit,
    );
  call.carrier = {
    async dispatch(emit) {
      const outcome = await send(connectionId, emit);
      if (outcome.kind !== 'not_run' || !outcome.expired) return outcome;
      // Only the session had lapsed and the tool is known not to have run, so a new session may carry the call.
      upstream.abandon(connectionId);
      const renewed = await upstream.connection();
      return renewed === undefined || call.line.interruption !== undefined ? outcome : send(renewed, emit);
    },
    cancel: (keepListening) => registry.cancel({ callId, keepListening }),
  };
  return undefined;
}
