import { type Page, type PageQuery, Refusal, type Tenant } from '@toolgate/contracts';
import { cursorKey, type Row, type Store, toPage, type Transaction } from '@toolgate/store';

export class Tenants {
  constructor(private readonly store: Store) {}

  async create(transaction: Transaction, name: string): Promise<Tenant> {
    const [created] = await transaction.tenant.createManyAndReturn({ data: { name }, skipDuplicates: true });
    if (!created) throw new Refusal('invalid_request', `A tenant named "${name}" exists already. Choose another name.`);
    return describe(created);
  }

  async list(query: PageQuery): Promise<Page<Tenant>> {
    const rows = await this.store.prisma.tenant.findMany({
      where: { name: { gt: cursorKey(query) } },
      orderBy: { name: 'asc' },
      take: query.limit + 1,
    });
    return toPage(rows, query.limit, (row) => row.name, describe);
  }
}

function describe({ name, createdAt }: Row.Tenant): Tenant {
  return { name, createdAt: createdAt.toISOString() };
}
