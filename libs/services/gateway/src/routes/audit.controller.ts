import { Controller, Inject, Param, Query, Res } from '@nestjs/common';
import {
  CallQuery,
  EXECUTOR,
  type Executor,
  Jwks,
  Label,
  type Page,
  pageOf,
  type Principal,
  Receipt,
  Reliability,
  ReliabilityQuery,
  type Role,
} from '@toolgate/contracts';
import type { FastifyReply } from 'fastify';
import { csvOf } from '../http/receipts-csv.ts';
import { Route, Who } from '../http/route.ts';
import { sendStream } from '../http/send-stream.ts';

/** An agent reads only its own. */
const READERS: Role[] = ['agent', 'auditor', 'admin'];
const ExportQuery = CallQuery.omit({ limit: true, cursor: true });

@Controller()
export class AuditController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('GET', '/.well-known/jwks.json', {
    summary: 'The public keys that verify receipts',
    access: 'public',
    answers: { 200: Jwks },
  })
  getJwks(): Promise<Jwks> {
    return this.executor.publicKeys();
  }

  @Route('GET', '/v1/receipts', {
    summary: 'List receipts, newest first',
    access: READERS,
    answers: { 200: pageOf(Receipt) },
  })
  listReceipts(@Who() principal: Principal, @Query({ schema: CallQuery }) query: CallQuery): Promise<Page<Receipt>> {
    return this.executor.listReceipts({ principal, query });
  }

  @Route('GET', '/v1/receipts.csv', {
    summary: 'Export every matching receipt for a spreadsheet',
    access: ['auditor', 'admin'],
    answers: { 200: 'CSV in UTF-8' },
  })
  exportReceipts(
    @Who() principal: Principal,
    @Query({ schema: ExportQuery }) filters: Omit<CallQuery, 'limit'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const csv = csvOf((page) => this.executor.listReceipts({ principal, query: { ...filters, ...page } }));
    return sendStream(
      reply,
      { 'content-type': 'text/csv; charset=utf-8', 'content-disposition': 'attachment; filename="receipts.csv"' },
      csv,
    );
  }

  @Route('GET', '/v1/reliability', {
    summary: 'Outcomes, times and cost per tool or agent, for seven days unless `from` is given',
    access: ['auditor', 'admin'],
    answers: { 200: pageOf(Reliability) },
  })
  getReliability(
    @Who() principal: Principal,
    @Query({ schema: ReliabilityQuery }) query: ReliabilityQuery,
  ): Promise<Page<Reliability>> {
    return this.executor.reliability({ principal, query });
  }

  @Route('GET', '/v1/receipts/:id', { summary: 'Read a receipt', access: READERS, answers: { 200: Receipt } })
  getReceipt(@Who() principal: Principal, @Param('id', { schema: Label }) id: string): Promise<Receipt> {
    return this.executor.getReceipt({ principal, id });
  }
}
