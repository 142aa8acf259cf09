import { randomBytes } from 'node:crypto';
import {
  type IssuedKey,
  type Key,
  type KeyRotation,
  milliseconds,
  type NewKey,
  notFound,
  type Page,
  type PageQuery,
  type Principal,
  Refusal,
  type Role,
} from '@toolgate/contracts';
import { hashText, newId } from '@toolgate/digest';
import { cursorKey, nextRevision, type Row, type Store, toPage, type Transaction } from '@toolgate/store';

export type StoredKey = Row.ApiKey;

/** 256 random bits, so a fast hash protects it as well as a slow one would. */
export function newKeyText(): string {
  return `tg_${randomBytes(32).toString('base64url')}`;
}

export function isUsable({ revokedAt, expiresAt }: StoredKey): boolean {
  return revokedAt === null && (expiresAt === null || expiresAt.getTime() > Date.now());
}

export function principalOf({ tenant, role, subject, user, id, runId }: StoredKey): Principal {
  return { tenant, role: role as Role, subject, user, keyId: id, operator: false, runId: runId ?? undefined };
}

export class Keys {
  constructor(private readonly store: Store) {}

  async issue(
    transaction: Transaction,
    tenant: string,
    { role, subject, user = null, runId = null, expiresIn }: NewKey,
  ): Promise<IssuedKey> {
    if (user !== null && role !== 'agent') {
      throw new Refusal(
        'invalid_request',
        'Only an agent acts for a user. Name the person in subject, and leave user out.',
      );
    }
    if (runId !== null && role !== 'agent')
      throw new Refusal('invalid_request', "Only an agent's key can be pinned to a run.");
    return create(
      transaction,
      { tenant, role, subject, user, runId },
      expiresIn === undefined ? null : milliseconds(expiresIn),
    );
  }

  /** Issues a key like the old one, with as long a life as that was given. The old one ends after the overlap. */
  async rotate(transaction: Transaction, tenant: string, id: string, { overlap }: KeyRotation): Promise<IssuedKey> {
    const revision = await nextRevision(transaction, tenant);
    const old = await transaction.apiKey.findFirst({ where: { tenant, id } });
    if (!old) throw notFound('key', id);
    if (!isUsable(old) || old.rotated)
      throw new Refusal('already_decided', 'This key has ended, or has been rotated already. Create a new one.');
    const ends = old.expiresAt?.getTime();
    const expiresAt = new Date(Math.min(Date.now() + milliseconds(overlap), ends ?? Infinity));
    await transaction.apiKey.update({ where: { id }, data: { revision, expiresAt, rotated: true } });
    return create(transaction, old, ends === undefined ? null : ends - old.createdAt.getTime());
  }

  async revoke(transaction: Transaction, tenant: string, id: string): Promise<Key> {
    const revision = await nextRevision(transaction, tenant);
    const key = await transaction.apiKey.findFirst({ where: { tenant, id } });
    if (!key) throw notFound('key', id);
    return describe(
      await transaction.apiKey.update({ where: { id }, data: { revision, revokedAt: key.revokedAt ?? new Date() } }),
    );
  }

  async list(tenant: string, query: PageQuery): Promise<Page<Key>> {
    const rows = await this.store.prisma.apiKey.findMany({
      where: { tenant, id: { lt: cursorKey(query, /^key_/) } },
      orderBy: { id: 'desc' },
      take: query.limit + 1,
    });
    return toPage(rows, query.limit, (row) => row.id, describe);
  }

  changedSince(tenant: string, revision: number): Promise<StoredKey[]> {
    return this.store.prisma.apiKey.findMany({ where: { tenant, revision: { gt: revision } } });
  }
}

async function create(
  transaction: Transaction,
  { tenant, role, subject, user, runId }: Pick<StoredKey, 'tenant' | 'role' | 'subject' | 'user' | 'runId'>,
  lifeMs: number | null,
): Promise<IssuedKey> {
  const key = newKeyText();
  const revision = await nextRevision(transaction, tenant);
  const createdAt = new Date();
  const expiresAt = lifeMs === null ? null : new Date(createdAt.getTime() + lifeMs);
  const data = {
    id: newId('key'),
    tenant,
    hash: hashText(key),
    role,
    subject,
    user,
    runId,
    createdAt,
    expiresAt,
    revision,
  };
  return { ...describe(await transaction.apiKey.create({ data })), key };
}

function describe({ id, role, subject, user, runId, createdAt, expiresAt, revokedAt }: StoredKey): Key {
  return {
    id,
    role: role as Role,
    subject,
    user,
    runId,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    revokedAt: revokedAt?.toISOString() ?? null,
  };
}
