import { z } from 'zod';
import { Timestamp } from './json.ts';

/** What one share of a budget has used in its current period. */
export const BudgetUse = z
  .object({
    budget: z.string(),
    share: z.record(z.string(), z.string().nullable()).describe('The agent, user, run or tool that it is counted by'),
    limit: z.number(),
    used: z.number().describe('Reservations included'),
    renewsAt: Timestamp.nullable(),
  })
  .meta({ id: 'BudgetUse' });
export type BudgetUse = z.infer<typeof BudgetUse>;
