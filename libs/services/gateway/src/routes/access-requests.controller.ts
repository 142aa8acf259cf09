import { Body, Controller, Inject, Param, Query } from '@nestjs/common';
import {
  AccessDecision,
  AccessRequest,
  AccessRequestQuery,
  EXECUTOR,
  type Executor,
  Label,
  NewAccessRequest,
  type Page,
  pageOf,
  type Principal,
  Role,
} from '@toolgate/contracts';
import { Route, Who } from '../http/route.ts';

@Controller()
export class AccessRequestsController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('POST', '/v1/access-requests', {
    summary: "Ask for a grant to a server: for oneself, or for an agent's user",
    access: Role.options,
    answers: { 201: AccessRequest },
  })
  requestAccess(
    @Who() principal: Principal,
    @Body({ schema: NewAccessRequest }) request: NewAccessRequest,
  ): Promise<AccessRequest> {
    return this.executor.requestAccess({ principal, request });
  }

  @Route('GET', '/v1/access-requests', {
    summary: "List one's own requests, or as an admin or auditor all",
    access: Role.options,
    answers: { 200: pageOf(AccessRequest) },
  })
  listAccessRequests(
    @Who() principal: Principal,
    @Query({ schema: AccessRequestQuery }) query: AccessRequestQuery,
  ): Promise<Page<AccessRequest>> {
    return this.executor.listAccessRequests({ principal, query });
  }

  @Route('POST', '/v1/access-requests/:id/decision', {
    summary: 'Grant or deny a request',
    access: ['admin'],
    answers: { 200: AccessRequest },
  })
  decideAccess(
    @Who() principal: Principal,
    @Param('id', { schema: Label }) id: string,
    @Body({ schema: AccessDecision }) decision: AccessDecision,
  ): Promise<AccessRequest> {
    return this.executor.decideAccess({ principal, id, decision });
  }
}
