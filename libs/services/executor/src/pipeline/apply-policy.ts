import { type Permitted, refuse, type Stop } from './passage.ts';

export function applyPolicy(call: Permitted): Stop | undefined {
  const { snapshot, tool, caller, environments, record } = call;
  call.rules = snapshot.policy.applying({ tool, agent: caller.agent, environments, arguments: call.arguments });
  const denial = call.rules.find((rule) => rule.effect === 'deny');
  record.facts.decision.rule = (denial ?? call.rules[0])?.name ?? null;
  return (
    denial &&
    refuse(
      'policy_denied',
      `The rule "${denial.name}" forbids this call. Do not look for a way around it; ask an admin if you need it.`,
    )
  );
}
