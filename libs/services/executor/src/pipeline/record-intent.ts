import type { Parts } from '../parts.ts';
import { hasUsableKey } from './check-permission.ts';
import { fail, fromStore, type Permitted, type Stop } from './passage.ts';

/** The last step before dispatch. Anything but a plain read is durably marked running here, which spends its approval. */
export async function recordIntent(
  call: Permitted,
  parts: Pick<Parts, 'snapshots' | 'owner' | 'approvals' | 'ledger'>,
): Promise<Stop | undefined> {
  const { snapshots, owner, approvals, ledger } = parts;
  const { record, snapshot, line } = call;
  if (!snapshots.isConfirmed) await snapshots.confirm();
  const latest = snapshots.of(snapshot.tenant);
  if (latest.catalog !== snapshot.catalog || latest.secrets !== snapshot.secrets || !hasUsableKey(call, parts))
    return { kind: 'outdated' };

  const isPlainRead =
    record.facts.class.effective === 'read' && !record.approval && !record.idempotency && !line.mayDetach;
  if (isPlainRead) return undefined;

  if (!owner.holds(owner.id)) await fromStore(owner.beat());
  const ownerId = owner.id;
  const owned = { ...record, owner: ownerId };
  const running = await fromStore(
    record.approval
      ? approvals.spend(owned, latest.revision, call.tool.onUncertain === 'refuse')
      : ledger.advance(owned, 'running'),
  );
  if (!running) return { kind: record.approval ? 'outdated' : 'overtaken' };
  call.record = running;
  // After a long pause, another process may have given this call up for lost.
  return owner.holds(ownerId)
    ? undefined
    : fail('upstream_unavailable', 'Toolgate lost touch with its store before the call was sent, so it was not sent.');
}
