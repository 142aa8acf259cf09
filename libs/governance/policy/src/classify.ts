import type { CatalogTool } from '@toolgate/catalog';
import { CLASSES, isAbove, type RuleConfig, type TenantConfig, type ToolClass } from '@toolgate/contracts';

type Raises = Partial<Record<ToolClass, ToolClass>>;

const PRODUCTION_RAISES: Raises = { 'shared-write': 'production', external: 'production' };

export interface Classification {
  effective: ToolClass;
  /** Why the call needs approval; empty when it needs none. */
  gates: string[];
}

export interface ClassifiedCall {
  tool: Pick<CatalogTool, 'class' | 'risk' | 'forceApproval'>;
  environments: string[];
  /** The rules that apply to it. */
  rules: RuleConfig[];
}

export function classify(config: TenantConfig, { tool, environments, rules }: ClassifiedCall): Classification {
  const reached = new Map<ToolClass, string>([[tool.class, `its class is ${tool.class}`]]);
  const raise = (to: ToolClass | undefined, by: string): void => {
    if (to && isAbove(to, tool.class) && !reached.has(to)) reached.set(to, `${by} raises it to ${to}`);
  };
  for (const { name, effect } of rules) if (typeof effect === 'object') raise(effect.raise, `rule "${name}"`);
  // A Map's iterator also visits what is added on the way, so raises repeat until nothing changes.
  for (const from of reached.keys()) {
    for (const environment of environments) {
      if (environment === 'production') raise(PRODUCTION_RAISES[from], 'environment "production"');
      if (Object.hasOwn(config.environments, environment))
        raise(config.environments[environment]?.raise[from], `environment "${environment}"`);
    }
  }

  const gates = [...reached]
    .filter(([toolClass]) => config.approvals.gated.includes(toolClass))
    .map(([, reason]) => reason);
  if (tool.risk === 'critical') gates.push('its risk is critical');
  if (tool.forceApproval) gates.push('its binding sets forceApproval');
  for (const { name, effect } of rules) if (effect === 'approve') gates.push(`rule "${name}" asks for approval`);
  return { effective: CLASSES.findLast((toolClass) => reached.has(toolClass)) ?? tool.class, gates };
}
