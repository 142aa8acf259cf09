import { type CallQuery, notFound, type Page, type Receipt, type ReceiptPayload } from '@toolgate/contracts';
import { badCursor, cursorKey, type Prisma, type Store, toPage } from '@toolgate/store';
import { decodeJwt } from 'jose';
import { receiptIdOf } from './call-record.ts';

export function payloadOf(jws: string): ReceiptPayload {
  return decodeJwt<ReceiptPayload>(jws);
}

/** The part of a query that calls and receipts answer from columns of the same names. */
export function sharedFilters({
  agent,
  user,
  runId,
  tool,
  status,
  class: toolClass,
  environment,
}: CallQuery): Prisma.CallWhereInput & Prisma.ReceiptWhereInput {
  return { agent, user, runId, tool, status, class: toolClass, environment };
}

export function timeRange({ from, to }: CallQuery): { gte?: Date; lt?: Date } {
  return { gte: from === undefined ? undefined : new Date(from), lt: to === undefined ? undefined : new Date(to) };
}

/** Narrows a read to one tenant, or to one caller within it. */
export interface Scope {
  tenant: string;
  agent?: string;
  user?: string | null;
}

export class Receipts {
  constructor(private readonly store: Store) {}

  async get(scope: Scope, id: string): Promise<Receipt> {
    const row = await this.store.prisma.receipt.findFirst({ where: { ...scope, id } });
    if (!row) throw notFound('receipt', id);
    return describe(row);
  }

  /** Newest first. */
  async list(scope: Scope, query: CallQuery): Promise<Page<Receipt>> {
    const filters: Prisma.ReceiptWhereInput = {
      ...sharedFilters(query),
      id: query.callId && receiptIdOf(query.callId),
      approvedBy: query.approvedBy === undefined ? undefined : { has: query.approvedBy },
      endedAt: timeRange(query),
    };
    const rows = await this.store.prisma.receipt.findMany({
      where: { AND: [scope, filters, pastCursor(query)] },
      orderBy: [{ endedAt: 'desc' }, { id: 'desc' }],
      take: query.limit + 1,
    });
    return toPage(rows, query.limit, (row) => `${row.endedAt.getTime()} ${row.id}`, describe);
  }
}

function pastCursor(query: CallQuery): Prisma.ReceiptWhereInput {
  const key = cursorKey(query);
  if (key === undefined) return {};
  const [, time, id] = /^(\d{1,13}) (\w+)$/.exec(key) ?? [];
  if (id === undefined) throw badCursor();
  const endedAt = new Date(Number(time));
  return { endedAt: { lte: endedAt }, NOT: { endedAt, id: { gte: id } } };
}

function describe({ jws }: { jws: string }): Receipt {
  return { ...payloadOf(jws), jws };
}
