import type { AuditApi } from '@toolgate/contracts';
import type { Parts } from '../parts.ts';
import { scopeOf } from './scope.ts';

export function auditApi({ signer, receipts }: Pick<Parts, 'signer' | 'receipts'>): AuditApi {
  return {
    publicKeys: () => signer.publicKeys(),
    listReceipts: ({ principal, query }) => receipts.list(scopeOf(principal), query),
    getReceipt: ({ principal, id }) => receipts.get(scopeOf(principal), id),
  };
}
