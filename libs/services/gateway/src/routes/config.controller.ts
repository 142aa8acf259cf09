import { Body, Controller, Inject, Param, Query, Req, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import {
  ConfigApplication,
  ConfigDiff,
  configJsonSchema,
  EntryKind,
  EntryQuery,
  EXECUTOR,
  type Executor,
  Label,
  type Page,
  pageOf,
  PageQuery,
  type Preconditions,
  type Principal,
  type Role,
  ShownEntry,
} from '@toolgate/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Route, Who } from '../http/route.ts';

const READERS: Role[] = ['admin', 'auditor'];
const Value = z
  .unknown()
  .refine((value) => value !== undefined, 'must be the entry, as JSON')
  .describe('As in the config file');
const IF_MATCH = { name: 'If-Match', required: false, description: 'Change it only if this is still its ETag' };

const preconditionsOf = ({ headers }: FastifyRequest): Preconditions => ({
  ifMatch: headers['if-match'],
  ifNoneMatch: headers['if-none-match'],
});

@Controller()
export class ConfigController {
  private schema: object | undefined;

  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('GET', '/config.schema.json', {
    summary: "The config file's JSON Schema",
    access: 'public',
    answers: { 200: 'Draft 7' },
  })
  getConfigSchema(): object {
    return (this.schema ??= configJsonSchema());
  }

  @Route('GET', '/v1/config', {
    summary: "List the config's entries",
    access: READERS,
    answers: { 200: pageOf(ShownEntry) },
  })
  listConfig(@Who() principal: Principal, @Query({ schema: EntryQuery }) query: EntryQuery): Promise<Page<ShownEntry>> {
    return this.executor.listConfig({ principal, query });
  }

  @Route('PUT', '/v1/config', {
    summary: 'Replace what the file declares, for all tenants or none',
    access: 'operator',
    answers: { 200: ConfigDiff },
  })
  applyConfig(
    @Who() principal: Principal,
    @Body({ schema: ConfigApplication }) application: ConfigApplication,
  ): Promise<ConfigDiff> {
    return this.executor.applyConfig({ principal, application });
  }

  @Route('GET', '/v1/config/:kind', {
    summary: 'List the entries of one kind',
    access: READERS,
    answers: { 200: pageOf(ShownEntry) },
  })
  listConfigOfKind(
    @Who() principal: Principal,
    @Param('kind', { schema: EntryKind }) kind: EntryKind,
    @Query({ schema: PageQuery }) query: PageQuery,
  ): Promise<Page<ShownEntry>> {
    return this.executor.listConfig({ principal, query: { ...query, kind } });
  }

  @Route('GET', '/v1/config/:kind/:name', { summary: 'Read an entry', access: READERS, answers: { 200: ShownEntry } })
  async getConfig(
    @Who() principal: Principal,
    @Res() reply: FastifyReply,
    @Param('kind', { schema: EntryKind }) kind: EntryKind,
    @Param('name', { schema: Label }) name: string,
  ): Promise<void> {
    const entry = await this.executor.getConfig({ principal, kind, name });
    void reply.header('etag', entry.etag).send(entry);
  }

  @Route('PUT', '/v1/config/:kind/:name', {
    summary: "Set an entry. The file's own are read-only.",
    access: ['admin'],
    answers: { 200: ShownEntry },
  })
  @ApiHeader(IF_MATCH)
  @ApiHeader({ name: 'If-None-Match', required: false, description: 'With *, set it only if it does not exist' })
  async putConfig(
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
    @Param('kind', { schema: EntryKind }) kind: EntryKind,
    @Param('name', { schema: Label }) name: string,
    @Body({ schema: Value }) value: unknown,
  ): Promise<void> {
    const entry = await this.executor.putConfig({
      principal: request.principal,
      kind,
      name,
      value,
      ...preconditionsOf(request),
    });
    void reply.header('etag', entry.etag).send(entry);
  }

  @Route('DELETE', '/v1/config/:kind/:name', {
    summary: 'Delete an entry, so that its default holds',
    access: ['admin'],
    answers: { 204: 'Deleted' },
  })
  @ApiHeader(IF_MATCH)
  deleteConfig(
    @Req() request: FastifyRequest,
    @Param('kind', { schema: EntryKind }) kind: EntryKind,
    @Param('name', { schema: Label }) name: string,
  ): Promise<void> {
    return this.executor.deleteConfig({ principal: request.principal, kind, name, ...preconditionsOf(request) });
  }
}
