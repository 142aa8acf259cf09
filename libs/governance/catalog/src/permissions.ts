import type { AgentConfig, Caller, GrantConfig, PermissionConfig, Profile, TenantConfig } from '@toolgate/contracts';
import type { CatalogTool } from './catalog-tool.ts';
import { matchesAny, matchesGlob, selects } from './selectors.ts';

const groups = (...names: string[]): string[] => names.map((name) => `group:${name}`);

const PROFILES: Record<Profile, string[]> = {
  minimal: ['session_status'],
  messaging: [...groups('messaging', 'web', 'sessions', 'media_read'), 'skill_search'],
  coding: groups('fs', 'runtime', 'sessions', 'memory', 'web', 'knowledge', 'media_gen', 'media_read', 'skills'),
  full: ['*'],
};

const UNDECLARED_AGENT: AgentConfig = { deny: [], alsoAllow: [], byProvider: {} };

export function agentConfig(config: TenantConfig, agent: string): AgentConfig {
  return (Object.hasOwn(config.agents, agent) && config.agents[agent]) || UNDECLARED_AGENT;
}

export type Permits = (tool: CatalogTool) => boolean;

/** Which tools a caller may use. docs/policy.md gives the steps in order. */
export function permissionsOf(config: TenantConfig, caller: Caller): Permits {
  const tenant = config.permissions;
  const agent = agentConfig(config, caller.agent);
  const forProvider = (level: PermissionConfig): PermissionConfig['byProvider'][string] =>
    (agent.provider !== undefined && level.byProvider[agent.provider]) || {};
  const profile =
    forProvider(agent).profile ?? forProvider(tenant).profile ?? agent.profile ?? tenant.profile ?? 'minimal';

  const ownGroups = new Map(
    Object.entries(config.groups).filter(
      ([, { members }]) =>
        matchesAny(members, caller.agent) || (caller.user !== null && matchesAny(members, caller.user)),
    ),
  );
  const groupAllows = [...ownGroups.values()].map((group) => group.allow).filter((allow) => allow !== undefined);
  const groupLists = {
    allow: groupAllows.length > 0 ? groupAllows.flat() : undefined,
    deny: [...ownGroups.values()].flatMap((group) => group.deny),
  };

  const isForCaller = (grant: GrantConfig): boolean =>
    (grant.agent !== undefined && matchesGlob(grant.agent, caller.agent)) ||
    (grant.user !== undefined && caller.user !== null && matchesGlob(grant.user, caller.user)) ||
    (grant.group !== undefined && ownGroups.has(grant.group));

  const isGranted = (server: string, tool: string): boolean => {
    const grants = config.mcpServers[server]?.grants.filter(isForCaller) ?? [];
    return (
      grants.some(({ allow }) => !allow || matchesAny(allow, tool)) &&
      !grants.some(({ deny }) => matchesAny(deny, tool))
    );
  };

  return (tool) => {
    const { target } = tool;
    const passes = ({ allow, deny = [] }: { allow?: string[]; deny?: string[] }): boolean =>
      (!allow || selects(allow, tool)) && !selects(deny, tool);
    if (!passes(groupLists) || (target.kind === 'upstream' && !isGranted(target.server, target.tool))) return false;

    const isInStartingSet = target.kind === 'upstream' || selects(PROFILES[profile], tool);
    const tenantAllows = passes(tenant) && passes(forProvider(tenant));
    const agentAllows = passes(agent) && passes(forProvider(agent));
    return (
      (isInStartingSet && tenantAllows && agentAllows) ||
      (selects(tenant.alsoAllow, tool) && agentAllows) ||
      (selects(agent.alsoAllow, tool) && tenantAllows)
    );
  };
}
