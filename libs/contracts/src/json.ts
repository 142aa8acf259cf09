import { z } from 'zod';

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Passes the object through untouched: a copying schema would drop a key named `__proto__`. */
export const JsonObject = z
  .unknown()
  .refine(isJsonObject, 'must be an object')
  .meta({ type: 'object', additionalProperties: true }) as z.ZodType<JsonObject, JsonObject>;

export const Timestamp = z.iso.datetime({ offset: true });
export const Hash = z.string().regex(/^sha256:[0-9a-f]{64}$/, 'must be "sha256:" and 64 hex digits');
