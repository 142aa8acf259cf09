import { notFound, type Page, type PageQuery, type Secret } from '@toolgate/contracts';
import { cursorKey, nextRevision, type Row, type Store, toPage, type Transaction } from '@toolgate/store';
import type { Keyring } from './keyring.ts';

export interface SealedSecret {
  name: string;
  version: number;
  /** Null once deleted. */
  sealed: Uint8Array | null;
}

export class Secrets {
  constructor(
    private readonly store: Store,
    private readonly keyring: Keyring,
  ) {}

  async put(transaction: Transaction, tenant: string, name: string, value: string): Promise<Secret> {
    const sealed = this.keyring.seal(tenant, `secret/${name}`, value);
    const change = { sealed, revision: await nextRevision(transaction, tenant), updatedAt: new Date() };
    const row = await transaction.secret.upsert({
      where: { tenant_name: { tenant, name } },
      create: { tenant, name, version: 1, ...change },
      update: { version: { increment: 1 }, ...change },
    });
    return describe(row);
  }

  async delete(transaction: Transaction, tenant: string, name: string): Promise<void> {
    const data = { sealed: null, revision: await nextRevision(transaction, tenant), updatedAt: new Date() };
    const { count } = await transaction.secret.updateMany({ where: { tenant, name, sealed: { not: null } }, data });
    if (count === 0) throw notFound('secret', name);
  }

  async list(tenant: string, query: PageQuery): Promise<Page<Secret>> {
    const rows = await this.store.prisma.secret.findMany({
      where: { tenant, name: { gt: cursorKey(query) }, sealed: { not: null } },
      orderBy: { name: 'asc' },
      take: query.limit + 1,
    });
    return toPage(rows, query.limit, (row) => row.name, describe);
  }

  changedSince(tenant: string, revision: number): Promise<SealedSecret[]> {
    return this.store.prisma.secret.findMany({ where: { tenant, revision: { gt: revision } } });
  }

  open(tenant: string, { name, sealed }: SealedSecret): string | undefined {
    return sealed ? this.keyring.open<string>(tenant, `secret/${name}`, sealed) : undefined;
  }
}

function describe({ name, version, updatedAt }: Row.Secret): Secret {
  return { name, version, updatedAt: updatedAt.toISOString() };
}
