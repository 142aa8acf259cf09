import type { Parts } from '../parts.ts';
import type { Passage } from './passage.ts';

/** Commits the labels of what a tool says to its run. Nothing that it says is released before that. */
export function labelRun(
  { tool, record }: Passage,
  { runLabels }: Pick<Parts, 'runLabels'>,
): Promise<void> | undefined {
  const labels = tool?.labels.filter((label) => label !== 'outbound') ?? [];
  return labels.length > 0 ? runLabels.add(record.facts, labels) : undefined;
}
