import { Refusal } from '@toolgate/contracts';
import type { Store, Transaction } from '@toolgate/store';
import type { CallReader } from './call-reader.ts';
import type { CallRecord, IdempotencyClaim } from './call-record.ts';

/** Gives a held call the fencing token of the worker that has repeated it, if that is higher. */
export async function handOver(client: Transaction, tenant: string, id: string, token: number): Promise<void> {
  await client.$executeRaw`
    UPDATE calls SET fencing_token = ${token}::bigint
    WHERE tenant = ${tenant} AND id = ${id} AND status IN ('awaiting_approval', 'approved')
      AND coalesce(fencing_token < ${token}::bigint, true)`;
}

/** Who holds a key. It is claimed in the call's first write. */
export class IdempotencyKeys {
  constructor(
    private readonly store: Store,
    private readonly calls: CallReader,
  ) {}

  /** The id of the call that a request with this claim joins, if there is one. */
  async holderOf({ hash, fingerprint }: IdempotencyClaim): Promise<string | undefined> {
    const held = await this.store.prisma.idempotencyKey.findFirst({ where: { hash, expiresAt: { gt: new Date() } } });
    if (held && (await this.wasOverBudget(held.tenant, held.callId))) {
      await this.store.prisma.idempotencyKey.deleteMany({ where: { hash, callId: held.callId } });
      return this.holderOf({ hash, fingerprint });
    }
    if (held && held.fingerprint !== fingerprint) {
      throw new Refusal(
        'idempotency_mismatch',
        'This idempotency key was used for a call with another tool, arguments or run. Use a new key for a new action.',
      );
    }
    return held?.callId;
  }

  /**
   * Hands the key's call to a worker that repeats it with a higher fencing token, and gives that call. One that is held
   * gets the new token. One that was refused as stale did nothing, so its key is freed, and nothing is given.
   */
  async takeOver(
    tenant: string,
    id: string,
    { hash }: IdempotencyClaim,
    token: number,
  ): Promise<CallRecord | undefined> {
    const { prisma } = this.store;
    await handOver(prisma, tenant, id, token);
    const holder = await this.calls.find({ tenant, id });
    if (holder?.facts.decision.code !== 'stale_fencing_token' || token <= (holder.fencingToken ?? -1)) return holder;
    await prisma.idempotencyKey.deleteMany({ where: { hash, callId: id } });
    return undefined;
  }

  async forgetExpired(): Promise<void> {
    await this.store.prisma.$executeRaw`DELETE FROM idempotency_keys WHERE expires_at <= now()`;
  }

  /** Such a call is told to come back, so it does not use its key up. */
  private async wasOverBudget(tenant: string, id: string): Promise<boolean> {
    return (await this.calls.find({ tenant, id, status: 'denied' }))?.facts.decision.code === 'budget_exhausted';
  }
}
