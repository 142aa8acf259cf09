import { type Selectable, selects } from '@toolgate/catalog';
import { type ConfigPath, type Finding, isJsonObject, type JsonObject, type TenantConfig } from '@toolgate/contracts';

const MOST_NAMES = 10;

export type DescribedTool = Selectable & { inputSchema: JsonObject };

/** False only when the schema lists its properties, and the path is not among them. */
function mayHave(schema: unknown, path: string): boolean {
  if (!isJsonObject(schema) || ['$ref', 'anyOf', 'oneOf', 'allOf', 'patternProperties'].some((key) => key in schema))
    return true;
  if (schema.type === 'array') return /^\d+$/.test(path) || mayHave(schema.items, path.replace(/^\d+\./, ''));
  if (!isJsonObject(schema.properties)) return schema.type === undefined || [schema.type].flat().includes('object');
  return (
    isJsonObject(schema.additionalProperties) ||
    Object.entries(schema.properties).some(
      ([key, inner]) => key === path || (path.startsWith(`${key}.`) && mayHave(inner, path.slice(key.length + 1))),
    )
  );
}

/** A rule does not apply to a tool that lacks its argument, which is easily taken for protection. */
export function unreadArguments(config: TenantConfig, tools: DescribedTool[]): Finding[] {
  const readers: { what: string; at: ConfigPath; tools: string[]; paths: string[] }[] = [
    ...config.rules.map((rule) => ({
      ...rule,
      what: `rule "${rule.name}"`,
      at: ['rules', rule.name],
      paths: Object.keys(rule.when),
    })),
    ...config.approvals.auto.map((rule) => ({
      ...rule,
      what: `auto rule "${rule.name}"`,
      at: ['approvals', 'auto', rule.name],
      paths: Object.keys(rule.when),
    })),
    ...Object.entries(config.budgets).map(([name, { cost, tools: list }]) => ({
      tools: list,
      what: `budget "${name}"`,
      at: ['budgets', name],
      paths: typeof cost === 'object' && 'argument' in cost ? [cost.argument] : [],
    })),
  ];
  return readers.flatMap(({ what, at, tools: list, paths }) => {
    const matched = paths.length > 0 ? tools.filter((tool) => selects(list, tool)) : [];
    return paths.flatMap((path) => {
      const lacking = matched.filter(({ inputSchema }) => !mayHave(inputSchema, path)).map(({ name }) => name);
      const more = lacking.length > MOST_NAMES ? `, and ${lacking.length - MOST_NAMES} more` : '';
      const text = `${what} reads "${path}", which these of its tools lack: ${lacking.slice(0, MOST_NAMES).join(', ')}${more}`;
      return lacking.length > 0 ? [{ text, cause: at }] : [];
    });
  });
}
