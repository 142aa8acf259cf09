import { z } from 'zod';
import { durationBetween } from './duration.ts';
import { Timestamp } from './json.ts';
import { LIMITS } from './limits.ts';
import type { Actor } from './log.ts';
import { Label, Name } from './names.ts';

export const Role = z.enum(['agent', 'approver', 'auditor', 'admin']);
export type Role = z.infer<typeof Role>;

/** Who presented a credential. */
export interface Principal {
  tenant: string;
  role: Role;
  subject: string;
  user: string | null;
  keyId: string;
  operator: boolean;
}

/** Who a call is made by. It outlives its keys. */
export interface Caller {
  tenant: string;
  agent: string;
  user: string | null;
}

export function callerOf(principal: Principal): Caller {
  return { tenant: principal.tenant, agent: principal.subject, user: principal.user };
}

export function actorOf({ subject, keyId }: Principal): Actor {
  return { by: subject, via: keyId };
}

export const NewTenant = z.strictObject({ name: Name });
export const Tenant = z.object({ name: z.string(), createdAt: Timestamp }).meta({ id: 'Tenant' });
export type Tenant = z.infer<typeof Tenant>;

export const NewKey = z.strictObject({
  role: Role,
  subject: Label.describe("An agent's name, or the person who holds the key"),
  user: Label.nullish().describe('The user on whose behalf an agent acts'),
  expiresIn: durationBetween('1s', '3650d').optional(),
});
export type NewKey = z.infer<typeof NewKey>;

export const Key = z
  .object({
    id: z.string(),
    role: Role,
    subject: z.string(),
    user: z.string().nullable(),
    createdAt: Timestamp,
    expiresAt: Timestamp.nullable(),
    revokedAt: Timestamp.nullable(),
  })
  .meta({ id: 'Key' });
export type Key = z.infer<typeof Key>;

export const IssuedKey = Key.extend({ key: z.string().describe('Shown once; only its hash is stored') });
export type IssuedKey = z.infer<typeof IssuedKey>;

export const NewSecret = z.strictObject({
  value: z
    .string()
    .max(LIMITS.secretMaxChars)
    .refine(
      (value) => value.replace(/\s/g, '').length >= LIMITS.secretMinChars,
      `must have at least ${LIMITS.secretMinChars} characters besides white space, or it could not be told from ordinary text and redacted`,
    ),
});

export const Secret = z.object({ name: z.string(), version: z.int(), updatedAt: Timestamp }).meta({ id: 'Secret' });
export type Secret = z.infer<typeof Secret>;
