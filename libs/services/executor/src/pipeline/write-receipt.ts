import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@toolgate/contracts';
import type { CallRecord, Ending } from '@toolgate/ledger';
import { log } from '@toolgate/telemetry';
import type { Parts } from '../parts.ts';
import { type Exit, fromStore, type Passage } from './passage.ts';

const RETRY_MS = 500;
const RETRIES_BEFORE_STALL = 3;
const SILENCE_BEFORE_STALL_MS = 15_000;

/** Commits the call's ending with its signed receipt. Nothing of the ending reaches anyone before that. */
export async function writeReceipt(call: Passage, ending: Ending, { ledger }: Pick<Parts, 'ledger'>): Promise<Exit> {
  const { record, line } = call;
  const commit = (): Promise<CallRecord | undefined> => ledger.end(record, ending);
  const ended = await (line.dispatched ? keepTrying(call, commit) : fromStore(commit()));
  if (!ended) return { kind: 'overtaken' };
  call.record = ended;
  return { kind: 'stored' };
}

/** The tool has run, so there is no giving up. Meanwhile the caller is told only that the call is still open. */
async function keepTrying(
  { line, record }: Passage,
  commit: () => Promise<CallRecord | undefined>,
): Promise<CallRecord | undefined> {
  const silence = setTimeout(() => line.onStall?.(), SILENCE_BEFORE_STALL_MS);
  for (let retries = 0; ; retries++) {
    try {
      const ended = await commit();
      clearTimeout(silence);
      return ended;
    } catch (error) {
      if (retries === RETRIES_BEFORE_STALL) {
        log.warn({ reason: messageOf(error), callId: record.facts.callId }, 'a receipt cannot be committed yet');
        line.onStall?.();
      }
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
