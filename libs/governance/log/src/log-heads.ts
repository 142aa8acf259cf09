import { randomBytes } from 'node:crypto';
import type { Log } from '@toolgate/contracts';
import type { Signer } from '@toolgate/ledger';
import { GrowingTree, originOf, signCheckpoint } from '@toolgate/proofs';
import { lockUntilCommit, type Row, type Transaction } from '@toolgate/store';
import type { Keyring } from '@toolgate/vault';

type Head = [size: number, subtrees: string[]];
type LogName = Pick<Row.Log, 'tenant' | 'id'>;

/**
 * The head of each tree: all that is needed to extend it or to sign it. Heads are sealed, so someone who can write only
 * the database cannot have Toolgate sign a tree with an entry edited or dropped.
 */
export class LogHeads {
  constructor(
    private readonly keyring: Keyring,
    private readonly signer: Signer,
  ) {}

  /** The tenant's open log, begun if it has none. No other transaction extends it until this one ends. */
  async lock(transaction: Transaction, tenant: string): Promise<Row.Log> {
    await lockUntilCommit(transaction, `log/${tenant}`);
    return (
      (await transaction.log.findFirst({ where: { tenant, closedAt: null } })) ?? this.begin(transaction, tenant, null)
    );
  }

  /** Closes a locked log with its last checkpoint, which is returned, and begins the next. */
  async succeed(transaction: Transaction, log: Row.Log, restoreId: string): Promise<string> {
    const { checkpoint } = this.describe(log);
    await transaction.log.update({
      where: { id: log.id },
      data: { closedAt: new Date(), finalCheckpoint: checkpoint },
    });
    await this.begin(transaction, log.tenant, restoreId);
    return checkpoint;
  }

  treeOf({ tenant, id, sealedHead }: Row.Log): GrowingTree {
    const [size, subtrees] = this.keyring.open<Head>(tenant, `log/${id}`, sealedHead);
    return new GrowingTree(
      size,
      subtrees.map((hash) => Buffer.from(hash, 'base64')),
    );
  }

  seal({ tenant, id }: LogName, { size, subtrees }: GrowingTree): Buffer<ArrayBuffer> {
    return this.keyring.seal(tenant, `log/${id}`, [
      size,
      subtrees.map((hash) => hash.toString('base64')),
    ] satisfies Head);
  }

  /** Signs a row as it was read from the store, so a checkpoint covers only what is committed. */
  describe(log: Row.Log): Log {
    const tree = this.treeOf(log);
    const origin = originOf(log.tenant, log.id);
    const checkpoint =
      log.finalCheckpoint ?? signCheckpoint({ origin, size: tree.size, root: tree.root() }, this.signer);
    return { id: log.id, origin, size: tree.size, checkpoint, closedAt: log.closedAt?.toISOString() ?? null };
  }

  private begin(transaction: Transaction, tenant: string, restoreId: string | null): Promise<Row.Log> {
    const name = { tenant, id: randomBytes(8).toString('hex') };
    return transaction.log.create({ data: { ...name, restoreId, sealedHead: this.seal(name, new GrowingTree()) } });
  }
}
