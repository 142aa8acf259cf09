import { Body, Controller, Inject, Query } from '@nestjs/common';
import {
  BudgetUse,
  EXECUTOR,
  type Executor,
  Explanation,
  type Page,
  pageOf,
  PageQuery,
  type Principal,
  Question,
  Replay,
  ReplayRequest,
} from '@toolgate/contracts';
import { Route, Who } from '../http/route.ts';

@Controller()
export class PolicyController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('POST', '/v1/policy/explanation', {
    summary: 'Say how a call would be decided, and why. Nothing is run.',
    access: ['admin', 'auditor'],
    answers: { 200: Explanation },
  })
  explain(@Who() principal: Principal, @Body({ schema: Question }) question: Question): Promise<Explanation> {
    return this.executor.explain({ principal, question });
  }

  @Route('POST', '/v1/policy/replay', {
    summary: 'Decide a page of recorded calls under a proposed config',
    access: ['admin'],
    answers: { 200: Replay },
  })
  replay(@Who() principal: Principal, @Body({ schema: ReplayRequest }) replay: ReplayRequest): Promise<Replay> {
    return this.executor.replay({ principal, replay });
  }

  @Route('GET', '/v1/budgets', {
    summary: 'What each budget has used in its current period',
    access: ['approver', 'auditor', 'admin'],
    answers: { 200: pageOf(BudgetUse) },
  })
  listBudgets(@Who() principal: Principal, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<BudgetUse>> {
    return this.executor.listBudgets({ principal, query });
  }
}
