import {
  type ConsistencyProof,
  type ConsistencyQuery,
  type EntryPayload,
  type InclusionProof,
  type Log,
  type LogEntry,
  type LogLeaf,
  type LogQuery,
  notFound,
  type Page,
  type PageQuery,
  Refusal,
} from '@toolgate/contracts';
import { consistencyRanges, HASH_BYTES, inclusionRanges, type LeafRange, rootOver, subtreesOf } from '@toolgate/proofs';
import { cursorKey, type Store, toPage } from '@toolgate/store';
import { decodeJwt } from 'jose';
import type { LogHeads } from './log-heads.ts';
import type { Sequencer } from './sequencer.ts';

/** Checkpoints, entries and proofs. Each covers everything that was committed before it was asked for. */
export class LogReader {
  constructor(
    private readonly store: Store,
    private readonly heads: LogHeads,
    private readonly sequencer: Sequencer,
  ) {}

  async get(tenant: string, { log: id }: LogQuery): Promise<Log> {
    const open = await this.sequencer.catchUp(tenant);
    const log =
      id === undefined || id === open.id ? open : await this.store.prisma.log.findFirst({ where: { tenant, id } });
    if (!log) throw notFound('log', id ?? '');
    return this.heads.describe(log);
  }

  async list(tenant: string, query: PageQuery): Promise<Page<Log>> {
    await this.sequencer.catchUp(tenant);
    const rows = await this.store.prisma.log.findMany({
      where: { tenant, id: { gt: cursorKey(query) } },
      orderBy: { id: 'asc' },
      take: query.limit + 1,
    });
    return toPage(
      rows,
      query.limit,
      (row) => row.id,
      (row) => this.heads.describe(row),
    );
  }

  /** What is stored, as it is. A leaf whose receipt has gone is left out, for the verifier to name. */
  async leaves(tenant: string, log: string, from: number, to: number): Promise<LogLeaf[]> {
    const { rows } = await this.store.pool.query<{ index: number; jws: string | null }>(
      `SELECT index::float8, coalesce(jws, (SELECT jws FROM receipts WHERE tenant = $1 AND id = entry_id)) AS jws
       FROM leaves WHERE log = (SELECT id FROM logs WHERE tenant = $1 AND id = $2) AND index >= $3 AND index < $4
       ORDER BY leaves.index`,
      [tenant, log, from, to],
    );
    return rows.filter((leaf): leaf is LogLeaf => leaf.jws !== null);
  }

  /** Everything but call receipts, newest first. */
  async entries(tenant: string, query: PageQuery & LogQuery): Promise<Page<LogEntry>> {
    const { id, size } = await this.get(tenant, query);
    const before = Number(cursorKey(query, /^\d{1,15}$/) ?? size);
    const rows = await this.store.prisma.leaf.findMany({
      where: { log: id, index: { lt: before }, jws: { not: null } },
      orderBy: { index: 'desc' },
      take: query.limit + 1,
    });
    return toPage(
      rows,
      query.limit,
      (row) => String(row.index),
      ({ index, jws }) => ({ ...decodeJwt<EntryPayload>(jws as string), index: Number(index), jws: jws as string }),
    );
  }

  async proveInclusion(tenant: string, entryId: string): Promise<InclusionProof> {
    await this.sequencer.catchUp(tenant);
    const leaf = await this.store.prisma.leaf.findFirst({ where: { entryId } });
    const log = leaf && (await this.store.prisma.log.findFirst({ where: { tenant, id: leaf.log } }));
    if (!leaf || !log) throw notFound('receipt', entryId);
    const { size, checkpoint } = this.heads.describe(log);
    const index = Number(leaf.index);
    return { index, size, hashes: await this.hashesOver(log.id, inclusionRanges(index, size)), checkpoint };
  }

  async proveConsistency(tenant: string, { from, log }: ConsistencyQuery): Promise<ConsistencyProof> {
    const { id, size, checkpoint } = await this.get(tenant, { log });
    if (from > size)
      throw new Refusal(
        'invalid_request',
        `The log has ${size} entries, fewer than ${from}. If a checkpoint of this log says ${from}, entries have been lost.`,
      );
    return { from, size, hashes: await this.hashesOver(id, consistencyRanges(from, size)), checkpoint };
  }

  /** Reads one row for each full subtree, so a proof takes time in the logarithm of the log's size. */
  private async hashesOver(log: string, ranges: LeafRange[]): Promise<string[]> {
    const parts = ranges.map(subtreesOf);
    const rows = await this.store.prisma.leaf.findMany({
      where: { log, index: { in: parts.flat().map(({ lastLeaf }) => lastLeaf) } },
      select: { index: true, hashes: true },
    });
    const stored = new Map(rows.map(({ index, hashes }) => [Number(index), Buffer.from(hashes)]));
    return parts.map((subtrees) => {
      const roots = subtrees.map(({ lastLeaf, level }) => {
        const hashes = stored.get(lastLeaf);
        if (!hashes) throw new Error(`leaf ${lastLeaf} of log ${log} is missing from the store`);
        return hashes.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
      });
      return rootOver(roots).toString('base64');
    });
  }
}
