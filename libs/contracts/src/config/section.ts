import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';

/** A mapping that refuses unknown keys and names the key that was probably meant. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [key = ''] = issue.keys;
      const nearest = closest(key, known);
      return distance(key.toLowerCase(), nearest.toLowerCase()) <= 2
        ? `is not a known key. Did you mean "${nearest}"?`
        : `is not a known key. Remove it, or use one of: ${known.join(', ')}.`;
    },
  });
}
