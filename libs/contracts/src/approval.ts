import { z } from 'zod';
import { CallRequest } from './call.ts';
import { Risk, ToolClass } from './classes.ts';
import { Hash, Timestamp } from './json.ts';
import { PageQuery } from './page.ts';

/** `void` is for one that a restore found undecided. */
export const ApprovalStatus = z.enum(['pending', 'approved', 'denied', 'expired', 'cancelled', 'void']);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

export const NewDecision = z.strictObject({
  decision: z.enum(['approve', 'deny']),
  requestHash: z.string().max(256).describe('The hash of the request that the approver read'),
  note: z.string().max(2000).nullish(),
});
export type NewDecision = z.infer<typeof NewDecision>;

export const Decision = z.object({
  decision: NewDecision.shape.decision,
  by: z.string(),
  via: z.string().describe('The id of the key that was used'),
  at: Timestamp,
  note: z.string().nullable(),
});
export type Decision = z.infer<typeof Decision>;

export const Approval = z
  .object({
    id: z.string(),
    callId: z.string(),
    status: ApprovalStatus,
    request: CallRequest,
    requestHash: Hash,
    class: ToolClass,
    risk: Risk,
    reasons: z.array(z.string()).describe('Why the call needs approval'),
    decisions: z.array(Decision),
    createdAt: Timestamp,
    expiresAt: Timestamp,
  })
  .meta({ id: 'Approval' });
export type Approval = z.infer<typeof Approval>;

export const ApprovalQuery = PageQuery.extend({ status: ApprovalStatus.optional() });
export type ApprovalQuery = z.infer<typeof ApprovalQuery>;
