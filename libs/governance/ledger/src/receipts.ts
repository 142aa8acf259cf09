import { type CallQuery, notFound, type Page, type Receipt, type ReceiptPayload } from '@toolgate/contracts';
import { cursorKey, type Prisma, type Store, toPage } from '@toolgate/store';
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

/** Narrows a read to one tenant, to one caller within it, or to one of that caller's runs. */
export interface Scope {
  tenant: string;
  agent?: string;
  user?: string | null;
  runId?: string | undefined;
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
      // Every decided call has a wait. Saying so lets the index on approvers be used.
      ...(query.approvedBy !== undefined && { approvedBy: { has: query.approvedBy }, waitMs: { not: null } }),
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
  const key = cursorKey(query, /^\d{1,13} rcpt_\w+$/);
  if (key === undefined) return {};
  const [time, id] = key.split(' ');
  const endedAt = new Date(Number(time));
  return { endedAt: { lte: endedAt }, NOT: { endedAt, id: { gte: id } } };
}

function describe({ jws }: { jws: string }): Receipt {
  return { ...payloadOf(jws), jws };
}
