import { Controller, Inject, Param, Query } from '@nestjs/common';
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
  type Role,
} from '@toolgate/contracts';
import { Route, Who } from '../http/route.ts';

/** An agent reads only its own. */
const READERS: Role[] = ['agent', 'auditor', 'admin'];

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

  @Route('GET', '/v1/receipts/:id', { summary: 'Read a receipt', access: READERS, answers: { 200: Receipt } })
  getReceipt(@Who() principal: Principal, @Param('id', { schema: Label }) id: string): Promise<Receipt> {
    return this.executor.getReceipt({ principal, id });
  }
}
