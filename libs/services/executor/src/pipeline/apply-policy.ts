import { describeRestriction, type Restriction, restrictionsOn } from '@toolgate/policy';
import type { Parts } from '../parts.ts';
import { type Permitted, refuse, type Stop } from './passage.ts';

export function applyPolicy(
  call: Permitted,
  { bundles }: Pick<Parts, 'bundles'>,
): Stop | undefined | Promise<Stop | undefined> {
  const { snapshot, tool, caller, environments, run, permissions } = call;
  const judged = { caller, groups: permissions.groups, runId: run.id, tool, environments, arguments: call.arguments };
  const rules = restrictionsOn(judged, snapshot, bundles);
  return rules instanceof Promise ? rules.then((said) => obey(call, said)) : obey(call, rules);
}

function obey(call: Permitted, rules: Restriction[]): Stop | undefined {
  call.rules = rules;
  const denial = rules.find((rule) => rule.effect === 'deny');
  call.record.facts.decision.rule = (denial ?? rules[0])?.name ?? null;
  return (
    denial &&
    refuse(
      'policy_denied',
      `The ${describeRestriction(denial).text} forbids this call. Do not look for a way around it; ask an admin if you need it.`,
    )
  );
}
