import type { Parts } from '../parts.ts';
import { fromStore, type Passage, refuse, type Stop } from './passage.ts';

export function hasUsableKey({ record: { facts } }: Passage, { snapshots }: Pick<Parts, 'snapshots'>): boolean {
  return snapshots.stillTrusts(facts.tenant, facts.keyId);
}

/** A caller is told of a suspension only if it would have the tool without that. */
function whyNotPermitted({ snapshot, permissions, record }: Passage): string {
  const tool = snapshot.catalog.tools.get(record.facts.tool);
  const permission = tool && permissions.for(tool);
  return permission?.isSuspended
    ? `This call was refused, because ${permission.text}. Do not try again until an admin has lifted that.`
    : 'This is not one of your tools. List your tools, or ask an admin for access.';
}

export function checkPermission(
  call: Passage,
  parts: Pick<Parts, 'snapshots' | 'runs' | 'catchUp'>,
): Stop | undefined | Promise<Stop | undefined> {
  const { tool, run, record } = call;
  if (!hasUsableKey(call, parts))
    return refuse('tool_not_permitted', 'The key that made this call has been revoked or has expired.');
  if (!tool) return refuse('tool_not_permitted', whyNotPermitted(call));
  if (tool.changed)
    return refuse(
      'tool_changed',
      'This tool has changed since it was accepted. An admin must accept it again before it can be called.',
    );
  if (run.closedAt !== null)
    return refuse('tool_not_permitted', 'The run of this call has been closed. Call again in another run.');
  const isPlainRead = tool.class === 'read' && record.fencingToken === null;
  return isPlainRead ? checkFence(null, run.fencingToken) : checkFenceInStore(call, parts);
}

async function checkFenceInStore(
  { run, record: { fencingToken } }: Passage,
  { runs, catchUp }: Pick<Parts, 'runs' | 'catchUp'>,
): Promise<Stop | undefined> {
  const highest = await fromStore(fencingToken === null ? runs.fenceOf(run) : runs.raiseFence(run, fencingToken));
  if (highest !== null && run.fencingToken === null) await fromStore(catchUp.everywhere());
  return checkFence(fencingToken, highest);
}

function checkFence(token: number | null, highest: number | null): Stop | undefined {
  if (highest === null || (token !== null && token >= highest)) return undefined;
  return refuse(
    'stale_fencing_token',
    `This run has seen fencing token ${highest}, and this call has ${token ?? 'none'}. Another worker has taken the run over, so stop.`,
  );
}
