import {
  type AccessRequest,
  type AccessRequestQuery,
  type NewAccessRequest,
  notFound,
  type Page,
  Refusal,
} from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { cursorKey, lockUntilCommit, type Row, type Store, toPage, type Transaction } from '@toolgate/store';

const MOST_PENDING = 20;

export interface Asker {
  tenant: string;
  agent: string | null;
  user: string | null;
}

export class AccessRequests {
  constructor(private readonly store: Store) {}

  /** Asking again for what is pending gives that request, and tells nobody anew. */
  async ask(
    transaction: Transaction,
    asker: Asker,
    { server, tools: list, reason = null }: NewAccessRequest,
  ): Promise<{ request: AccessRequest; isNew: boolean }> {
    if ((asker.user ?? asker.agent)?.includes('*'))
      throw new Refusal(
        'invalid_request',
        'A grant to a name with "*" in it would be one to others too. Ask an admin directly.',
      );
    await lockUntilCommit(transaction, JSON.stringify(['access requests', asker]));
    const tools = list ? JSON.stringify(list) : null;
    const pending = await transaction.accessRequest.findMany({ where: { ...asker, status: 'pending' } });
    const same = pending.find((row) => row.server === server && row.tools === tools);
    if (same) return { request: describe(same), isNew: false };
    if (pending.length >= MOST_PENDING)
      throw new Refusal('rate_limited', `You have ${MOST_PENDING} requests pending. Wait for an admin to decide some.`);
    const data = { id: newId('req'), ...asker, status: 'pending', server, tools, reason };
    return { request: describe(await transaction.accessRequest.create({ data })), isNew: true };
  }

  async list(scope: Partial<Asker> & { tenant: string }, query: AccessRequestQuery): Promise<Page<AccessRequest>> {
    const rows = await this.store.prisma.accessRequest.findMany({
      where: { ...scope, status: query.status, id: { lt: cursorKey(query, /^req_/) } },
      orderBy: { id: 'desc' },
      take: query.limit + 1,
    });
    return toPage(rows, query.limit, ({ id }) => id, describe);
  }

  async decide(
    transaction: Transaction,
    where: { tenant: string; id: string },
    data: Pick<AccessRequest, 'status' | 'decidedBy' | 'note'>,
  ): Promise<AccessRequest> {
    const { count } = await transaction.accessRequest.updateMany({ where: { ...where, status: 'pending' }, data });
    const row = await transaction.accessRequest.findFirst({ where });
    if (!row) throw notFound('access request', where.id);
    if (count === 0) throw new Refusal('already_decided', `This request is already ${row.status}.`);
    return describe(row);
  }
}

function describe({
  id,
  status,
  agent,
  user,
  server,
  tools,
  reason,
  decidedBy,
  note,
  createdAt,
}: Row.AccessRequest): AccessRequest {
  return {
    id,
    status: status as AccessRequest['status'],
    agent,
    user,
    server,
    tools: tools === null ? null : (JSON.parse(tools) as string[]),
    reason,
    decidedBy,
    note,
    createdAt: createdAt.toISOString(),
  };
}
