import { durations, inSpan, markFailed } from '@toolgate/telemetry';
import type { Exit, Passage } from './passage.ts';

const callDurations = durations('toolgate_call_duration_seconds', 'From the first stage to the receipt', ['source']);

/** Gives one passage its span and its timing. An approved call continues the trace in which it was held. */
export async function observe(call: Passage, pass: () => Promise<Exit>): Promise<Exit> {
  const startedAt = performance.now();
  const { facts, approval } = call.record;
  // Only a tool of the caller's is named: any other name is the caller's own text.
  const tool = call.tool?.name;
  const parent = approval?.traceparent;
  return inSpan(tool ? `execute_tool ${tool}` : 'execute_tool', { parent }, async (span) => {
    span?.setAttributes({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.id': facts.callId,
      'gen_ai.agent.name': facts.agent,
      'tool.source': facts.source ?? undefined,
      'toolgate.tenant': facts.tenant,
    });
    const exit = await pass();
    if (exit.kind !== 'stored') return exit;
    const { status, receipt, facts: after } = call.record;
    span?.setAttributes({
      'toolgate.status': status ?? undefined,
      'toolgate.class': after.class.effective ?? undefined,
    });
    if (after.decision.code !== null) markFailed(span, after.decision.code);
    if (receipt) callDurations.observe({ source: facts.source ?? 'none' }, (performance.now() - startedAt) / 1000);
    return exit;
  });
}
