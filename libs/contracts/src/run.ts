import { z } from 'zod';
import { ToolLabel } from './classes.ts';
import { Timestamp } from './json.ts';
import { Label } from './names.ts';

export const Run = z
  .object({
    id: z.string(),
    tenant: z.string(),
    agent: z.string(),
    user: z.string().nullable(),
    standing: z.boolean().describe('Made for a caller that named no run'),
    fencingToken: z.int().nullable().describe('The highest that the run has seen'),
    labels: z.array(ToolLabel).optional().describe('Of the results that it has received'),
    createdAt: Timestamp,
    closedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

/** Run names are per caller, so two callers may use the same one. These pick between them. */
export const RunQuery = z.strictObject({ agent: Label.optional(), user: Label.optional() });
export type RunQuery = z.infer<typeof RunQuery>;
