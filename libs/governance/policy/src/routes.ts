import { isInScope, type ScopedCall } from '@toolgate/catalog';
import { isOperators } from '@toolgate/config';
import {
  type AppliedConfig,
  type AutoConfig,
  milliseconds,
  type Need,
  routeName,
  type ToolClass,
} from '@toolgate/contracts';
import type { Classification } from './classify.ts';
import type { Policy } from './policy.ts';
import type { PolicyQuestion } from './rule-set.ts';

export interface ApprovalTerms {
  /** Of every route that names the call. So adding a route never makes approval easier. */
  needs: Need[];
  expiresInMs: number;
}

export function termsOf({ approvals }: AppliedConfig, call: ScopedCall, classes: ToolClass[]): ApprovalTerms {
  const routes = approvals.routes
    .map((route, index) => ({ ...route, name: routeName(route, index) }))
    .filter((route) => isInScope(route, call) && (route.classes?.some((each) => classes.includes(each)) ?? true));
  const lifetimes = routes.flatMap(({ expiresIn }) => expiresIn ?? []);
  return {
    needs: routes.map(({ name, approvers, count, excludeUser, issuers }) => ({
      route: name,
      approvers,
      count,
      excludeUser,
      issuers,
    })),
    expiresInMs: Math.min(...(lifetimes.length > 0 ? lifetimes : [approvals.expiresIn]).map(milliseconds)),
  };
}

/** The auto rule that approves a gated call. One of a tenant's admin does not pass a route of the operator's. */
export function autoRuleFor(
  { config, policy }: { config: AppliedConfig; policy: Policy },
  question: PolicyQuestion,
  { gates }: Pick<Classification, 'gates'>,
  { needs }: ApprovalTerms,
): AutoConfig | undefined {
  if (gates.some(({ takesPerson }) => takesPerson)) return undefined;
  const isRoutedByOperator = needs.some(({ route }) => isOperators(config, 'routes', route));
  return policy.approving(question).find(({ name }) => !isRoutedByOperator || isOperators(config, 'auto', name));
}
