import { type JsonObject, type Matcher, valuesAt } from '@toolgate/contracts';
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

export function pathsReadBy(rules: Matcher[]): ReadPaths {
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

/**
 * Only what the rules read goes to OPA: the values at each path that is present. For rules that approve, a path with gaps
 * has no values, and an empty array is one that cannot be compared.
 */
export function findArguments(paths: ReadPaths, args: JsonObject, isApproving: boolean): FoundArgument[] {
  return [...paths].flatMap(([path, asFilePath]) => {
    const { found, hasGaps } = valuesAt(args, path);
    if (found.length === 0) return [];
    const values: unknown[] = [];
    if (isApproving && hasGaps) return [{ path, asFilePath, values }];
    return [{ path, asFilePath, values: flattenInto(values, found, isApproving) ? values : [null] }];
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
function flattenInto(values: unknown[], node: unknown, keepsEmpty: boolean): boolean {
  return Array.isArray(node) && !(keepsEmpty && node.length === 0)
    ? node.every((element) => flattenInto(values, element, keepsEmpty))
    : values.push(node) <= MOST_VALUES;
}

function toArgument(value: unknown, asFilePath: boolean): Argument {
  if (typeof value === 'number' || typeof value === 'boolean') return { value };
  // Programs disagree on where text with a NUL ends.
  if (typeof value !== 'string' || value.includes('\0')) return INCOMPARABLE;
  return asFilePath && value.length <= MOST_PATH_CHARS ? { value, ...normalPath(value) } : { value };
}
