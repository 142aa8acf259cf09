import type { ReceiptPayload } from '@toolgate/contracts';
import { counter, durations, log } from '@toolgate/telemetry';

const calls = counter('toolgate_calls_total', 'Calls that have ended', ['tenant', 'source', 'class', 'status']);
const toolDurations = durations('toolgate_tool_duration_seconds', 'From dispatch to the outcome', ['source']);

/** Counts and logs a call that has got its receipt. */
export function reportEnding(receipt: ReceiptPayload): void {
  const { tenant, callId, traceId, agent, status, usage, decision } = receipt;
  const source = receipt.source ?? 'none';
  calls.inc({ tenant, source, class: receipt.class.effective ?? 'none', status });
  if (usage.durationMs !== null) toolDurations.observe({ source }, usage.durationMs / 1000);
  const level = status === 'uncertain' ? 'warn' : 'debug';
  if (!log.isLevelEnabled(level)) return;
  const tool = receipt.source === null ? undefined : receipt.tool;
  log[level](
    { tenant, callId, traceId, agent, tool, status, code: decision.code, durationMs: usage.durationMs },
    'call ended',
  );
}
