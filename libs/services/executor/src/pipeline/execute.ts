import { messageOf, type Outcome, type ToolEvent } from '@toolgate/contracts';
import { log } from '@toolgate/telemetry';
import type { Parts } from '../parts.ts';
import type { Carrier, Ended, Permitted, Stop } from './passage.ts';
import { recordIntent } from './record-intent.ts';

/** The one place where a tool is run. From the dispatch on, nothing is a refusal and nothing is sent again. */
export async function execute(call: Permitted, parts: Parts): Promise<Stop> {
  const { carrier, line } = call;
  if (!carrier) throw new Error('no stage provided a carrier');
  const stop = await recordIntent(call, parts);
  if (stop) return stop;
  if (line.interruption !== undefined) return { kind: 'ended', status: 'cancelled', message: line.interruption };

  line.dispatched = true;
  line.onDispatch?.();
  const startedAt = performance.now();
  const ended = await firstEnding(call, carrier, parts);
  ended.durationMs = Math.round((performance.now() - startedAt) * 100) / 100;
  return ended;
}

/** The tool's outcome, its timeout or an interruption, whichever comes first. */
function firstEnding(call: Permitted, carrier: Carrier, { snapshots }: Pick<Parts, 'snapshots'>): Promise<Ended> {
  const { line, tool, record } = call;
  const relay = (event: ToolEvent): void => {
    const { redactor } = snapshots.of(record.facts.tenant).secrets;
    line.emit?.(event.message === undefined ? event : { ...event, message: redactor.message(event.message) });
  };
  return new Promise((resolve) => {
    const finish = (ended: Ended): void => {
      clearTimeout(timer);
      line.onInterrupt = line.emit = undefined;
      resolve(ended);
    };
    const giveUp = (ended: Ended): void => {
      line.interruption ??= ended.message;
      finish(unconfirmed(call, ended));
      carrier
        .cancel()
        .catch((error: unknown) => log.warn({ err: error, callId: record.facts.callId }, 'could not cancel a call'));
    };
    const timer = setTimeout(
      () =>
        giveUp({
          kind: 'ended',
          status: 'failed',
          code: 'timeout',
          message: `The tool did not answer within ${tool.timeoutMs} ms.`,
        }),
      tool.timeoutMs,
    );
    line.onInterrupt = () => giveUp({ kind: 'ended', status: 'cancelled', message: line.interruption });
    void carrier
      .dispatch(relay)
      .catch((error: unknown): Outcome => ({
        kind: 'unconfirmed',
        code: 'upstream_unavailable',
        message: messageOf(error),
      }))
      .then((outcome) => finish(endingOf(call, outcome)));
  });
}

function endingOf(call: Permitted, outcome: Outcome): Ended {
  if (outcome.kind === 'answered' || outcome.kind === 'oversized')
    return { kind: 'ended', status: 'succeeded', answer: outcome };
  const ended: Ended = { kind: 'ended', status: 'failed', code: outcome.code, message: outcome.message };
  if (outcome.kind === 'unconfirmed') return unconfirmed(call, ended);
  return outcome.code === 'tool_changed' ? { ...ended, status: 'denied' } : ended;
}

export const MAY_HAVE_HAPPENED =
  'The action may or may not have happened. Do not repeat it; an approver must find out and settle this call.';

/** Above `sandbox`, what was sent and not confirmed may have had its effect. */
function unconfirmed({ record }: Permitted, ended: Ended): Ended {
  if (record.actionHash === null) return ended;
  return {
    ...ended,
    status: 'uncertain',
    code: ended.code ?? 'upstream_unavailable',
    message: `${MAY_HAVE_HAPPENED} ${ended.message}`,
  };
}
