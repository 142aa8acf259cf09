import type { Explanation } from '@toolgate/client';
import { grid, visible } from './output.ts';

export function summaryOf({ verdict, code, class: toolClass, rule, approvals }: Explanation): string {
  return {
    allow: `runs as ${toolClass}`,
    auto: `runs as ${toolClass}, approved by ${rule}`,
    approve: `waits as ${toolClass} for ${approvals === 1 ? 'one person' : `${approvals} people`}`,
    deny: `is refused with ${code}`,
  }[verdict];
}

export function describeExplanation(explanation: Explanation): string {
  const rows = explanation.steps.map(({ stage, verdict, detail, source }) => [
    stage,
    verdict,
    source ? `${detail} (${source})` : detail,
  ]);
  return `${grid(rows)}\n\n${visible(`The call ${summaryOf(explanation)}.`)}`;
}
