import { z } from 'zod';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
const HINT = 'must be a duration with a unit, such as 500ms, 30s, 15m, 8h or 7d';

export const DURATION_PATTERN = /^(\d{1,9}(?:\.\d{1,3})?)(ms|s|m|h|d)$/;

/** Milliseconds in a duration such as `30s`, or NaN when the text is not one. */
export function milliseconds(duration: string): number {
  const [, amount, unit] = DURATION_PATTERN.exec(duration) ?? [];
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}

export function durationBetween(least: string, most: string): z.ZodString {
  return z
    .string(HINT)
    .regex(DURATION_PATTERN, { error: HINT, abort: true })
    .refine(
      (text) => milliseconds(text) >= milliseconds(least) && milliseconds(text) <= milliseconds(most),
      `must be between ${least} and ${most}`,
    );
}
