import { z } from 'zod';
import { LIMITS } from './limits.ts';

export const PageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(LIMITS.pageItems).default(100),
  cursor: z
    .string()
    .regex(/^[\w-]{1,2048}$/, 'must be the nextCursor of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}
