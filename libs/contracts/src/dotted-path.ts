import { isJsonObject, type JsonObject } from './json.ts';

/**
 * Follows a dotted path into every element of an array, and into keys that have dots of their own. `hasGaps` says that
 * the tool may read something else there: an element on the way lacks the rest, or a key with a dot stands in for it.
 */
export function valuesAt(root: unknown, path: string): { found: unknown[]; hasGaps: boolean } {
  const found: unknown[] = [];
  let hasGaps = false;
  const collect = (node: unknown, rest: string): void => {
    if (Array.isArray(node) && !/^\d+(\.|$)/.test(rest)) {
      for (const element of node) {
        const before = found.length;
        collect(element, rest);
        hasGaps ||= found.length === before;
      }
      return;
    }
    if (!Array.isArray(node) && !isJsonObject(node)) return;
    const fields = node as JsonObject;
    const has = (key: string): boolean => {
      const isThere = Object.hasOwn(fields, key);
      hasGaps ||= isThere && key.includes('.');
      return isThere;
    };
    if (has(rest)) found.push(fields[rest]);
    for (let dot = rest.indexOf('.'); dot >= 0; dot = rest.indexOf('.', dot + 1)) {
      const key = rest.slice(0, dot);
      if (has(key)) collect(fields[key], rest.slice(dot + 1));
    }
  };
  collect(root, path);
  return { found, hasGaps };
}
