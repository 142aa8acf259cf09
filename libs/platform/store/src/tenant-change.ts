import type { Transaction } from './store.ts';

/**
 * Takes the tenant's next revision, to be stamped on the rows that the transaction changes. The row lock makes
 * revisions commit in order, so a reader that has seen one has seen all before it.
 */
export async function nextRevision(transaction: Transaction, tenant: string): Promise<number> {
  const { revision } = await transaction.tenant.update({
    where: { name: tenant },
    data: { revision: { increment: 1 } },
  });
  return revision;
}
