import type { z } from 'zod';
import { isAbove, type ToolClass } from '../classes.ts';
import { TOOL_GROUPS } from '../tool.ts';
import type { TenantConfig } from './config.ts';
import type { PermissionConfig } from './permissions.ts';

type Path = (string | number)[];

/** Checks what one entry says about another: a misspelt group in a deny list would otherwise deny nothing. */
export function checkReferences(config: TenantConfig, context: z.RefinementCtx): void {
  const report = (path: Path, message: string): void => context.addIssue({ code: 'custom', path, message });
  const groups = [...TOOL_GROUPS, ...Object.keys(config.mcpServers).map((name) => `mcp:${name}`)].map(
    (name) => `group:${name}`,
  );

  for (const [path, list] of toolLists(config)) {
    list?.forEach((entry, index) => {
      if (!entry.startsWith('group:') || groups.includes(entry)) return;
      report([...path, index], `names an unknown group. Use one of: ${groups.join(', ')}.`);
    });
  }
  for (const [name, server] of Object.entries(config.mcpServers)) {
    server.grants.forEach(({ group }, index) => {
      if (group === undefined || Object.hasOwn(config.groups, group)) return;
      report(
        ['mcpServers', name, 'grants', index, 'group'],
        `names "${group}", which is not under groups. Add it there.`,
      );
    });
  }
  for (const [name, { raise }] of Object.entries(config.environments)) {
    for (const [from, to] of Object.entries(raise)) {
      if (isAbove(from as ToolClass, to))
        report(['environments', name, 'raise', from], `would lower the class to ${to}. Name a higher one.`);
    }
  }
  const ruleNames = new Set<string>();
  config.rules.forEach(({ name }, index) => {
    if (ruleNames.has(name))
      report(['rules', index, 'name'], 'repeats the name of an earlier rule. Give each rule its own.');
    ruleNames.add(name);
  });
}

function* toolLists(config: TenantConfig): Generator<[Path, string[] | undefined]> {
  yield* permissionLists(['permissions'], config.permissions);
  for (const [name, agent] of Object.entries(config.agents)) yield* permissionLists(['agents', name], agent);
  for (const [name, group] of Object.entries(config.groups)) {
    for (const key of ['allow', 'deny'] as const) yield [['groups', name, key], group[key]];
  }
  for (const [index, rule] of config.rules.entries()) yield [['rules', index, 'tools'], rule.tools];
}

function* permissionLists(path: Path, level: PermissionConfig): Generator<[Path, string[] | undefined]> {
  for (const key of ['allow', 'deny', 'alsoAllow'] as const) yield [[...path, key], level[key]];
  for (const [provider, { allow }] of Object.entries(level.byProvider))
    yield [[...path, 'byProvider', provider, 'allow'], allow];
}
