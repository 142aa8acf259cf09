import {
  type Approval,
  type ApprovalQuery,
  type Decision,
  LIMITS,
  notFound,
  OpenStatus,
  type Page,
  Refusal,
} from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import type { CallReader, CallRecord, Ledger, Scope } from '@toolgate/ledger';
import { lockUntilCommit, type Store } from '@toolgate/store';
import { approvalStatus, callsWith, describeApproval, type GatedCall } from './describe.ts';
import { joinHeld } from './join-held.ts';

export interface HoldTerms {
  reasons: string[];
  expiresInMs: number;
  holdMs: number;
  traceparent?: string;
}

/** The call is now held; or it is the same as one that is; or another call took its idempotency key first. */
export type Hold = { held: GatedCall } | { joins: string } | undefined;

export interface Overdue {
  tenant: string;
  callId: string;
}

export class Approvals {
  constructor(
    private readonly store: Store,
    private readonly ledger: Ledger,
    private readonly calls: CallReader,
  ) {}

  hold(record: CallRecord, { reasons, expiresInMs, holdMs, traceparent }: HoldTerms): Promise<Hold> {
    const { tenant, agent, user, callId } = record.facts;
    return this.store.prisma.$transaction(async (transaction) => {
      await lockUntilCommit(transaction, JSON.stringify(['held calls', tenant, agent, user]));
      const same = record.idempotency ? undefined : await joinHeld(transaction, record);
      if (same) return { joins: same };
      const pending = await transaction.call.count({ where: { tenant, agent, user, status: 'awaiting_approval' } });
      if (pending >= LIMITS.pendingApprovalsPerCaller) {
        throw new Refusal(
          'rate_limited',
          `This caller has ${pending} calls awaiting approval. Wait for a decision, or cancel some.`,
        );
      }
      const [{ expiresAt }] = await transaction.$queryRaw<[{ expiresAt: Date }]>`
        SELECT (now() + ${`${expiresInMs} milliseconds`}::interval)::timestamptz(3) AS "expiresAt"`;
      const approval = { id: newId('apr'), reasons, decisions: [], expiresAt: expiresAt.toISOString(), holdMs };
      const held = await this.ledger.advance({ ...record, approval }, 'awaiting_approval', transaction);
      if (!held) return undefined;
      await transaction.approval.createMany({
        data: { tenant, id: approval.id, callId, reasons: JSON.stringify(reasons), holdMs, expiresAt, traceparent },
      });
      return { held: held as GatedCall };
    });
  }

  async get(tenant: string, id: string): Promise<GatedCall> {
    const call = await this.calls.find({ tenant, approval: { id } });
    if (!call) throw notFound('approval', id);
    return call as GatedCall;
  }

  async list(tenant: string, query: ApprovalQuery): Promise<Page<Approval>> {
    const { items, nextCursor } = await this.calls.page({ tenant }, query, callsWith(query.status));
    return { items: items.map((call) => describeApproval(call as GatedCall)), nextCursor };
  }

  /** Of any number of decisions, the first to commit counts. `note` has been sanitized. */
  async decide(call: GatedCall, requestHash: string, decision: Decision): Promise<GatedCall> {
    const { tenant } = call.facts;
    if (requestHash !== call.facts.requestHash) {
      throw new Refusal(
        'hash_mismatch',
        'requestHash is not the hash of this approval’s request. Read the approval again, then decide.',
      );
    }
    const tooLate = (status: string): Refusal =>
      new Refusal('already_decided', `This approval is already ${status}, and cannot be decided again.`);
    if (call.status !== 'awaiting_approval') throw tooLate(approvalStatus(call));

    const approves = decision.decision === 'approve';
    const decided = { ...call, approval: { ...call.approval, decisions: [decision] } };
    return this.store.prisma.$transaction(async (transaction) => {
      const counted = await transaction.$executeRaw`
        UPDATE approvals
        SET verdict = ${approves ? 'approved' : 'denied'}, decisions = ${JSON.stringify([decision])}, approved_by = ${approves ? [decision.by] : []}
        WHERE tenant = ${tenant} AND id = ${call.approval.id} AND verdict IS NULL AND expires_at > now()`;
      if (counted === 0) throw tooLate('decided or expired');
      const message = `${decision.by} denied this call${decision.note ? `: ${decision.note}` : '.'}`;
      const after = approves
        ? await this.ledger.advance(decided, 'approved', transaction)
        : await this.ledger.end(
            decided,
            { status: 'denied', stage: 'approve', code: 'policy_denied', message },
            transaction,
          );
      if (!after) throw tooLate('cancelled or expired');
      return after as GatedCall;
    });
  }

  /**
   * Marks an approved call running, once. The pipeline has just checked its permission, policy and tool digest against
   * `revision`; this holds only if that is still the tenant's revision, and the approval, key, run and fencing token
   * are still good.
   */
  spend(record: CallRecord, revision: number, checkUnsettled: boolean): Promise<CallRecord | undefined> {
    const { tenant, callId, keyId, runId, agent, user } = record.facts;
    return this.store.prisma.$transaction(async (transaction) => {
      const good = await transaction.$queryRaw<unknown[]>`
        SELECT 1 FROM tenants, approvals, api_keys, runs
        WHERE tenants.name = ${tenant} AND tenants.revision = ${revision}
          AND (approvals.tenant, approvals.call_id) = (${tenant}, ${callId}) AND approvals.verdict = 'approved' AND approvals.expires_at > now()
          AND api_keys.id = ${keyId} AND api_keys.revoked_at IS NULL AND coalesce(api_keys.expires_at > now(), true)
          AND (runs.tenant, runs.id, runs.agent, runs.user_name) = (${tenant}, ${runId}, ${agent}, ${user ?? ''}) AND runs.closed_at IS NULL
          AND (runs.fencing_token IS NULL OR runs.fencing_token <= ${record.fencingToken}::bigint)
          AND NOT (${checkUnsettled} AND EXISTS (
            SELECT FROM calls WHERE status = 'uncertain' AND tenant = ${tenant} AND action_hash = ${record.actionHash}
          ))
        FOR SHARE OF tenants, runs`;
      return good.length > 0 ? this.ledger.advance(record, 'running', transaction) : undefined;
    });
  }

  /** Ends the call if its approval has run out unspent, by the database's clock. */
  async expire({ tenant, callId }: Overdue): Promise<CallRecord | undefined> {
    const due = await this.store.prisma.$queryRaw<unknown[]>`
      SELECT 1 FROM approvals WHERE tenant = ${tenant} AND call_id = ${callId} AND expires_at <= now()`;
    const call =
      due.length > 0
        ? await this.calls.find({ tenant, id: callId, status: { in: ['awaiting_approval', 'approved'] } })
        : undefined;
    if (!call) return undefined;
    const why = call.status === 'approved' ? 'The approval was not used in time' : 'Nobody decided in time';
    return this.ledger.end(call, {
      status: 'expired',
      stage: 'approve',
      code: 'timeout',
      message: `${why}, so the call did not run. Call again to ask anew.`,
    });
  }

  /** Held calls that a job should have dealt with by now. */
  unfinished(): Promise<(Overdue & { expired: boolean })[]> {
    return this.store.prisma.$queryRaw`
      SELECT calls.tenant, calls.id AS "callId", approvals.expires_at <= now() AS expired
      FROM calls JOIN approvals ON (approvals.tenant, approvals.call_id) = (calls.tenant, calls.id)
      WHERE calls.status IN ('awaiting_approval', 'approved')
        AND (approvals.expires_at <= now() OR (calls.status = 'approved' AND calls.join_hash IS NULL))
      LIMIT 1000`;
  }

  async markDelivered(scope: Scope, callId: string): Promise<void> {
    await this.store.prisma.call.updateMany({
      where: { ...scope, id: callId, status: { notIn: OpenStatus.options } },
      data: { joinHash: null },
    });
  }
}
