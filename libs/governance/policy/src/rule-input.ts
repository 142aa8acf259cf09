import { isJsonObject, type JsonObject, type RuleConfig } from '@toolgate/contracts';
import { type NormalPath, normalPath } from './paths.ts';

/** Evaluation is synchronous, so past these sizes an argument counts as one that cannot be compared. */
const MOST_VALUES = 2000;
const MOST_PATH_CHARS = 65_536;
/** Up to these sizes, comparing is quick whatever the pattern. */
const SMALL_VALUES = 32;
const SMALL_CHARS = 4096;

type Argument = { value: string | number | boolean | null } & Partial<NormalPath>;
const INCOMPARABLE: Argument = { value: null };

/** Each argument path that the rules read, and whether any of them reads it as a file path. */
export type ReadPaths = Map<string, boolean>;

export function pathsReadBy(rules: RuleConfig[]): ReadPaths {
  const paths: ReadPaths = new Map();
  for (const [path, condition] of rules.flatMap((rule) => Object.entries(rule.when))) {
    const asFilePath = [condition, condition.not].some((part) => part?.glob !== undefined || part?.under !== undefined);
    paths.set(path, asFilePath || paths.get(path) === true);
  }
  return paths;
}

export interface FoundArgument {
  path: string;
  asFilePath: boolean;
  values: unknown[];
}

/** Only what the rules read goes to OPA: the values at each path that is present. */
export function findArguments(paths: ReadPaths, args: JsonObject): FoundArgument[] {
  return [...paths].flatMap(([path, asFilePath]) => {
    const found: unknown[] = [];
    collect(args, path, found);
    if (found.length === 0) return [];
    const values: unknown[] = [];
    return [{ path, asFilePath, values: flattenInto(values, found) ? values : [null] }];
  });
}

export function isLarge({ values }: FoundArgument): boolean {
  const chars = values.reduce<number>((sum, value) => sum + (typeof value === 'string' ? value.length : 0), 0);
  return values.length > SMALL_VALUES || chars > SMALL_CHARS;
}

export function asIncomparable(found: FoundArgument): FoundArgument {
  return { ...found, values: [null] };
}

export function ruleArguments(found: FoundArgument[]): Record<string, Argument[]> {
  return Object.fromEntries(
    found.map(({ path, asFilePath, values }) => [path, values.map((value) => toArgument(value, asFilePath))]),
  );
}

/** False as soon as there are too many values. */
function flattenInto(values: unknown[], node: unknown): boolean {
  return Array.isArray(node) ? node.every((element) => flattenInto(values, element)) : values.push(node) <= MOST_VALUES;
}

/** Follows a dotted path into every element of an array, and into keys that have dots of their own. */
function collect(node: unknown, path: string, found: unknown[]): void {
  if (Array.isArray(node) && !/^\d+(\.|$)/.test(path)) {
    for (const element of node) collect(element, path, found);
    return;
  }
  if (!Array.isArray(node) && !isJsonObject(node)) return;
  const fields = node as JsonObject;
  if (Object.hasOwn(fields, path)) found.push(fields[path]);
  for (let dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
    const key = path.slice(0, dot);
    if (Object.hasOwn(fields, key)) collect(fields[key], path.slice(dot + 1), found);
  }
}

function toArgument(value: unknown, asFilePath: boolean): Argument {
  if (typeof value === 'number' || typeof value === 'boolean') return { value };
  // Programs disagree on where text with a NUL ends.
  if (typeof value !== 'string' || value.includes('\0')) return INCOMPARABLE;
  return asFilePath && value.length <= MOST_PATH_CHARS ? { value, ...normalPath(value) } : { value };
}
