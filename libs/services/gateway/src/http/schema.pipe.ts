import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { Refusal } from '@toolgate/contracts';
import type { z } from 'zod';

const MOST_ISSUES = 5;
const MOST_CHARS = 300;

export function parseInput<Value>(schema: z.ZodType<Value>, value: unknown, name: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues
    .slice(0, MOST_ISSUES)
    .map(({ path, message }) => `${[name, ...path].join('.')}: ${message}`.slice(0, MOST_CHARS).toWellFormed());
  throw new Refusal('invalid_request', `${issues.join('; ')}.`);
}

/** Nest's own pipe deletes keys such as `constructor` from a body, and a tool must get exactly the arguments sent. */
export class SchemaPipe implements PipeTransform {
  transform(value: unknown, { schema, type, data }: ArgumentMetadata): unknown {
    return schema ? parseInput(schema as z.ZodType, value, data ?? type) : value;
  }
}
