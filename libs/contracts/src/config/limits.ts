import { z } from 'zod';
import { durationBetween } from '../duration.ts';
import { Label } from '../names.ts';
import { callScope } from './rules.ts';
import { oneOrMore, section, wholeNumber } from './section.ts';

const Share = z.enum(['tenant', 'agent', 'user', 'run', 'tool']);

const limitScope = {
  ...callScope,
  users: z.array(Label).min(1).optional(),
  by: oneOrMore(Share, `must be one of ${Share.options.join(', ')}, or a list of them`).default(['tenant']),
};
export type LimitScope = z.infer<z.ZodObject<typeof limitScope>>;

export const RATE_PERIODS = { second: '1s', minute: '1m', hour: '1h', day: '1d' } as const;

export const RateLimitConfig = section({
  ...limitScope,
  limit: wholeNumber(1, 1e9),
  per: z.union([z.enum(['second', 'minute', 'hour', 'day']), durationBetween('1s', '31d')], {
    error: 'must be second, minute, hour, day, or a duration from 1s to 31d',
  }),
});
export type RateLimitConfig = z.infer<typeof RateLimitConfig>;

export const MOST_COST = 1e15;
const AMOUNT = `must be a number from 0 to ${MOST_COST}`;
const Amount = z.number().min(0, AMOUNT).max(MOST_COST, AMOUNT);

export const BudgetConfig = section({
  ...limitScope,
  cost: z.union(
    [Amount, section({ fixed: Amount }), section({ argument: Label }), section({ usage: Label, reserve: Amount })],
    { error: 'must be { fixed: NUMBER }, { argument: PATH } or { usage: PATH, reserve: NUMBER }, and not negative' },
  ),
  limit: Amount,
  per: z.enum(['minute', 'hour', 'day', 'week', 'month', 'run', 'ever']),
});
export type BudgetConfig = z.infer<typeof BudgetConfig>;

export const SuspensionConfig = section({
  agent: Label.optional(),
  tool: Label.optional(),
  server: Label.optional(),
  reason: z.string().max(500).optional(),
}).refine(
  ({ agent, tool, server }) => [agent, tool, server].filter(Boolean).length === 1,
  'must name exactly one of agent, tool or server',
);
export type SuspensionConfig = z.infer<typeof SuspensionConfig>;
