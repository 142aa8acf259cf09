import { z } from 'zod';
import { Decision } from './approval.ts';
import { EndStatus } from './call.ts';
import { Risk, ToolClass } from './classes.ts';
import { ErrorCode } from './errors.ts';
import { Hash, Timestamp } from './json.ts';
import { ToolSource } from './tool.ts';

export const Stage = z.enum([
  'schema',
  'permission',
  'policy',
  'classify',
  'approve',
  'credentials',
  'lease',
  'execute',
  'sanitize',
  'receipt',
]);
export type Stage = z.infer<typeof Stage>;

export const Redaction = z.object({ rule: z.string(), count: z.int() });
export type Redaction = z.infer<typeof Redaction>;

/** What a receipt's signature covers: hashes, never arguments or results. */
export const ReceiptPayload = z.object({
  v: z.literal(1),
  kind: z.literal('call'),
  id: z.string(),
  callId: z.string(),
  parentCallId: z.string().nullable(),
  tenant: z.string(),
  agent: z.string(),
  user: z.string().nullable(),
  keyId: z.string(),
  runId: z.string(),
  environment: z.string(),
  tool: z.string(),
  toolDigest: Hash.nullable(),
  source: ToolSource.nullable(),
  requestHash: Hash,
  class: z.object({ declared: ToolClass.nullable(), effective: ToolClass.nullable() }),
  risk: Risk.nullable(),
  labels: z.array(z.string()),
  decision: z.object({
    stage: Stage.describe('The stage that ended the call'),
    code: ErrorCode.nullable(),
    rule: z.string().nullable(),
    policyDigest: Hash,
  }),
  approval: z.object({ id: z.string(), decisions: z.array(Decision.omit({ note: true })) }).nullable(),
  credentials: z.array(z.object({ name: z.string(), version: z.int().nullable() })),
  sandbox: z.object({ leaseId: z.string(), driver: z.string(), hosts: z.array(z.string()) }).nullable(),
  artifacts: z.array(Hash),
  status: EndStatus,
  resultHash: Hash.nullable(),
  redactions: z.array(Redaction),
  usage: z.object({ durationMs: z.number().nullable(), cost: z.number().nullable() }),
  traceId: z.string().nullable(),
  startedAt: Timestamp,
  endedAt: Timestamp,
});
export type ReceiptPayload = z.infer<typeof ReceiptPayload>;

export const Receipt = ReceiptPayload.extend({ jws: z.string() }).meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

export const PublicKey = z.object({
  kty: z.literal('OKP'),
  crv: z.literal('Ed25519'),
  x: z.string(),
  kid: z.string(),
  alg: z.literal('EdDSA'),
  use: z.literal('sig'),
});
export type PublicKey = z.infer<typeof PublicKey>;

export const Jwks = z.object({ keys: z.array(PublicKey) }).meta({ id: 'Jwks' });
export type Jwks = z.infer<typeof Jwks>;
