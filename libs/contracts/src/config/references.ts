import type { z } from 'zod';
import { isAbove, type ToolClass } from '../classes.ts';
import { TOOL_GROUPS } from '../tool.ts';
import type { TenantConfig } from './config.ts';
import type { PermissionConfig } from './permissions.ts';

type Path = (string | number)[];

const NO_SUCH_NAME =
  'can match no tool. Write one name or glob an entry, with "_" for any character but letters, digits, "-" and "*".';

/** Checks what one entry says about another: a misspelt group in a deny list would otherwise deny nothing. */
export function checkReferences(config: TenantConfig, context: z.RefinementCtx): void {
  const report = (path: Path, message: string): void => context.addIssue({ code: 'custom', path, message });
  const groups = [...TOOL_GROUPS, ...Object.keys(config.mcpServers).map((name) => `mcp:${name}`)].map(
    (name) => `group:${name}`,
  );

  for (const [path, list] of toolLists(config)) {
    list?.forEach((entry, index) => {
      if (groups.includes(entry) || /^[\w*-]+$/.test(entry)) return;
      report(
        [...path, index],
        entry.startsWith('group:') ? `names an unknown group. Use one of: ${groups.join(', ')}.` : NO_SUCH_NAME,
      );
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
  // Any name is an environment, so "Production" would be one that raises nothing.
  const raising = ['production', ...Object.keys(config.environments)];
  for (const [path, name] of environmentNames(config)) {
    if (name === undefined || raising.includes(name)) continue;
    const meant = raising.find((known) => looseSpelling(known) === looseSpelling(name));
    if (meant) report(path, `is not quite "${meant}", and would not get its raises. Write "${meant}".`);
  }
  const ruleNames = new Set<string>();
  config.rules.forEach(({ name }, index) => {
    if (ruleNames.has(name))
      report(['rules', index, 'name'], 'repeats the name of an earlier rule. Give each rule its own.');
    ruleNames.add(name);
  });
}

const looseSpelling = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s.,;]/g, '');

function* environmentNames(config: TenantConfig): Generator<[Path, string | undefined]> {
  yield [['environment'], config.environment];
  for (const key of ['agents', 'mcpServers'] as const) {
    for (const [name, entry] of Object.entries(config[key])) yield [[key, name, 'environment'], entry.environment];
  }
  for (const [index, { environments = [] }] of config.rules.entries()) {
    for (const [at, name] of environments.entries()) yield [['rules', index, 'environments', at], name];
  }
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
