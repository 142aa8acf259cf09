import { type CallRecord, handOver } from '@toolgate/ledger';
import type { Transaction } from '@toolgate/store';

/**
 * The id of the undelivered call that an attended request repeats. One that is held gets the request's fencing token, if
 * that is higher. One whose key can no longer run it is passed over, so that nobody approves it in vain.
 */
export async function joinHeld(
  transaction: Transaction,
  { facts: { tenant }, joinHash, fencingToken }: CallRecord,
): Promise<string | undefined> {
  if (joinHash === null) return undefined;
  const [same] = await transaction.$queryRaw<{ id: string }[]>`
    SELECT id FROM calls WHERE tenant = ${tenant} AND join_hash = ${joinHash}
      AND (status NOT IN ('awaiting_approval', 'approved') OR NOT EXISTS (
        SELECT FROM api_keys WHERE id = facts::json ->> 'keyId' AND (revoked_at IS NOT NULL OR expires_at <= now())
      ))
    ORDER BY id DESC LIMIT 1`;
  if (same && fencingToken !== null) await handOver(transaction, tenant, same.id, fencingToken);
  return same?.id;
}
