import { expandVariables } from '@toolgate/config';
import { documentOf, durationBetween, milliseconds, type ReplayedCall } from '@toolgate/contracts';
import { connect } from '../connect.ts';
import { summaryOf } from '../explanation.ts';
import { callerName, print, visible } from '../output.ts';
import { layerOf, readFiles } from './offline.ts';

/** What the proposed config says that the present one does not, or else what it no longer says. */
function reasonOf({ before, after }: ReplayedCall): string {
  const decisive = (steps: typeof before.steps, others: typeof before.steps): (typeof steps)[number] | undefined =>
    steps.findLast(
      ({ detail, verdict }) =>
        (verdict !== 'pass' || detail.includes('approves it')) && !others.some((step) => step.detail === detail),
    );
  const added = decisive(after.steps, before.steps);
  if (added) return `${added.detail}${added.source ? ` (${added.source})` : ''}`;
  return `no longer: ${decisive(before.steps, after.steps)?.detail}`;
}

/** Calls that change alike are told once. */
function describe(changes: ReplayedCall[]): string[] {
  const groups = new Map<string, { count: number; latest: string }>();
  for (const call of changes) {
    const text = `${callerName(call)} to ${call.tool}\n  now:      ${summaryOf(call.before)}\n  proposed: ${summaryOf(call.after)}\n  because:  ${reasonOf(call)}`;
    const group = groups.get(text) ?? { count: 0, latest: call.callId };
    groups.set(text, { ...group, count: group.count + 1 });
  }
  return [...groups]
    .toSorted(([, a], [, b]) => b.count - a.count)
    .flatMap(([text, { count, latest }]) =>
      `${count} ${count === 1 ? 'call' : 'calls'} by ${text}\n  latest:   ${latest}\n`.split('\n'),
    );
}

export async function replay(files: string[], since: string): Promise<void> {
  const problem = durationBetween('1s', '3650d').safeParse(since).error?.issues[0]?.message;
  if (problem) throw new Error(`--since ${problem}.`);
  const tenants = readFiles(files);
  const client = connect();
  const layer = layerOf(tenants, (await client.whoAmI()).tenant);
  // Only the variables that decide calls are sent. Those for servers are mostly tokens.
  const { variables, problems } = expandVariables(documentOf(layer.entries), {}, true);
  for (const [name, value] of Object.entries(layer.variables))
    if (problems.some(({ message }) => message.includes(`\${env:${name}}`))) variables[name] = value;
  const from = new Date(Date.now() - milliseconds(since)).toISOString();
  const total = { decided: 0, erased: 0, changes: [] as ReplayedCall[] };
  let cursor: string | undefined;
  do {
    const page = await client.replay({ config: { ...layer, variables }, from, cursor });
    total.decided += page.decided;
    total.erased += page.erased;
    total.changes.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);

  const passedOver =
    total.erased > 0 ? ` ${total.erased} more were passed over, since their arguments have been erased.` : '';
  const summary = `${total.changes.length} of ${total.decided} calls in the last ${since} would be decided otherwise.${passedOver}`;
  print(total, () => [...describe(total.changes), summary].map(visible).join('\n'));
}
