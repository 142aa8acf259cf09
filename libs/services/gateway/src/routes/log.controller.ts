import { Controller, Header, Inject, Param, Query, Res } from '@nestjs/common';
import {
  ConsistencyProof,
  ConsistencyQuery,
  EXECUTOR,
  type Executor,
  InclusionProof,
  Label,
  Log,
  LogEntry,
  LogQuery,
  type Page,
  pageOf,
  PageQuery,
  type Principal,
  type Role,
} from '@toolgate/contracts';
import type { FastifyReply } from 'fastify';
import { Route, Who } from '../http/route.ts';
import { sendStream } from '../http/send-stream.ts';

const AUDITORS: Role[] = ['auditor', 'admin'];
const LEAVES_PER_READ = 1000;
const EntriesQuery = PageQuery.extend(LogQuery.shape);

@Controller()
export class LogController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('GET', '/v1/logs', {
    summary: "List the tenant's logs: the current one, and those that a restore closed",
    access: AUDITORS,
    answers: { 200: pageOf(Log) },
  })
  listLogs(@Who() principal: Principal, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Log>> {
    return this.executor.listLogs({ principal, query });
  }

  @Route('GET', '/v1/log/checkpoint', {
    summary: 'A signed checkpoint of everything committed so far',
    access: AUDITORS,
    answers: { 200: 'A C2SP checkpoint, as text' },
  })
  @Header('content-type', 'text/plain; charset=utf-8')
  async getCheckpoint(@Who() principal: Principal, @Query({ schema: LogQuery }) query: LogQuery): Promise<string> {
    return (await this.executor.getLog({ principal, query })).checkpoint;
  }

  @Route('GET', '/v1/log/export', {
    summary: 'Every entry, then a checkpoint',
    access: AUDITORS,
    answers: { 200: 'NDJSON. The header Toolgate-Log-Size counts the entries.' },
  })
  async exportLog(
    @Who() principal: Principal,
    @Query({ schema: LogQuery }) query: LogQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const log = await this.executor.getLog({ principal, query });
    await sendStream(
      reply,
      { 'content-type': 'application/x-ndjson', 'toolgate-log-size': String(log.size) },
      this.linesOf(principal, log),
    );
  }

  @Route('GET', '/v1/log/entries', {
    summary: 'List the entries that are not call receipts, newest first',
    access: AUDITORS,
    answers: { 200: pageOf(LogEntry) },
  })
  listEntries(
    @Who() principal: Principal,
    @Query({ schema: EntriesQuery }) query: PageQuery & LogQuery,
  ): Promise<Page<LogEntry>> {
    return this.executor.listEntries({ principal, query });
  }

  @Route('GET', '/v1/log/consistency', {
    summary: 'Prove that the log extends an earlier tree',
    access: AUDITORS,
    answers: { 200: ConsistencyProof },
  })
  proveConsistency(
    @Who() principal: Principal,
    @Query({ schema: ConsistencyQuery }) query: ConsistencyQuery,
  ): Promise<ConsistencyProof> {
    return this.executor.proveConsistency({ principal, query });
  }

  @Route('GET', '/v1/receipts/:id/proof', {
    summary: 'Prove that a receipt or another entry is in the log',
    access: ['agent', ...AUDITORS],
    answers: { 200: InclusionProof },
  })
  proveInclusion(@Who() principal: Principal, @Param('id', { schema: Label }) id: string): Promise<InclusionProof> {
    return this.executor.proveInclusion({ principal, id });
  }

  private async *linesOf(principal: Principal, { id, size, checkpoint }: Log): AsyncGenerator<string, void> {
    for (let from = 0; from < size; from += LEAVES_PER_READ) {
      const leaves = await this.executor.readLog({
        principal,
        log: id,
        from,
        to: Math.min(from + LEAVES_PER_READ, size),
      });
      yield leaves.map((leaf) => `${JSON.stringify(leaf)}\n`).join('');
    }
    yield `${JSON.stringify({ checkpoint })}\n`;
  }
}
