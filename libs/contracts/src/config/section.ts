import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';

/** Keys that come along when an entry is pasted from an MCP client, and what takes their place. */
const OTHER_CLIENTS_KEYS = new Map([
  ['servers', 'mcpServers'],
  ['serverUrl', 'url'],
  ['transport', 'type'],
  ['disabled', 'enabled'],
  ['envFile', 'env'],
]);

/** A mapping that refuses unknown keys and names the key that was probably meant. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [key = ''] = issue.keys;
      const ours = OTHER_CLIENTS_KEYS.get(key);
      if (ours && known.includes(ours)) return `is not a known key. Toolgate has "${ours}" for this.`;
      const nearest = closest(key, known);
      return distance(key.toLowerCase(), nearest.toLowerCase()) <= 2
        ? `is not a known key. Did you mean "${nearest}"?`
        : `is not a known key. Remove it, or use one of: ${known.join(', ')}.`;
    },
  });
}

export function wholeNumber(least: number, most: number): z.ZodNumber {
  const hint = `must be a whole number from ${least} to ${most}`;
  return z.number().multipleOf(1, hint).min(least, hint).max(most, hint);
}

/** A list, of which a single item may be written without brackets. */
export function oneOrMore<Item>(item: z.ZodType<Item>, hint: string): z.ZodType<Item[]> {
  return z.union([item, z.array(item).min(1)], hint).transform((given) => [given].flat() as Item[]);
}
