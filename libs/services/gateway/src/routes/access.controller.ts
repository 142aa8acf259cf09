import { Body, Controller, Inject, Param, Query } from '@nestjs/common';
import {
  EXECUTOR,
  type Executor,
  IssuedKey,
  Key,
  KeyRotation,
  Label,
  LoginOption,
  Name,
  NewKey,
  NewSecret,
  NewTenant,
  type Page,
  pageOf,
  PageQuery,
  Principal,
  Role,
  Secret,
  Tenant,
} from '@toolgate/contracts';
import { Route, Who } from '../http/route.ts';

@Controller()
export class AccessController {
  constructor(@Inject(EXECUTOR) private readonly executor: Executor) {}

  @Route('GET', '/v1/me', {
    summary: 'Who this key or token stands for',
    access: Role.options,
    answers: { 200: Principal },
  })
  whoAmI(@Who() principal: Principal): Principal {
    return principal;
  }

  @Route('GET', '/v1/login', {
    summary: 'Where people sign in',
    access: 'public',
    answers: { 200: pageOf(LoginOption) },
  })
  async listLoginOptions(): Promise<Page<LoginOption>> {
    return { items: await this.executor.loginOptions(), nextCursor: null };
  }

  @Route('POST', '/v1/tenants', { summary: 'Create a tenant', access: 'operator', answers: { 201: Tenant } })
  createTenant(@Who() principal: Principal, @Body({ schema: NewTenant }) { name }: { name: string }): Promise<Tenant> {
    return this.executor.createTenant({ principal, name });
  }

  @Route('GET', '/v1/tenants', { summary: 'List tenants', access: 'operator', answers: { 200: pageOf(Tenant) } })
  listTenants(@Who() principal: Principal, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Tenant>> {
    return this.executor.listTenants({ principal, query });
  }

  @Route('POST', '/v1/keys', { summary: 'Issue a key', access: ['admin'], answers: { 201: IssuedKey } })
  createKey(@Who() principal: Principal, @Body({ schema: NewKey }) key: NewKey): Promise<IssuedKey> {
    return this.executor.createKey({ principal, key });
  }

  @Route('GET', '/v1/keys', { summary: 'List keys, newest first', access: ['admin'], answers: { 200: pageOf(Key) } })
  listKeys(@Who() principal: Principal, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Key>> {
    return this.executor.listKeys({ principal, query });
  }

  @Route('POST', '/v1/keys/:id/rotation', {
    summary: 'Issue a key like this one, which ends after the overlap',
    access: ['admin'],
    answers: { 201: IssuedKey },
  })
  rotateKey(
    @Who() principal: Principal,
    @Param('id', { schema: Label }) id: string,
    @Body({ schema: KeyRotation.prefault({}) }) rotation: KeyRotation,
  ): Promise<IssuedKey> {
    return this.executor.rotateKey({ principal, id, rotation });
  }

  @Route('DELETE', '/v1/keys/:id', { summary: 'Revoke a key', access: ['admin'], answers: { 204: 'Revoked' } })
  revokeKey(@Who() principal: Principal, @Param('id', { schema: Label }) id: string): Promise<void> {
    return this.executor.revokeKey({ principal, id });
  }

  @Route('PUT', '/v1/secrets/:name', {
    summary: 'Set a secret. No route gives its value back.',
    access: ['admin'],
    answers: { 200: Secret },
  })
  putSecret(
    @Who() principal: Principal,
    @Param('name', { schema: Name }) name: string,
    @Body({ schema: NewSecret }) { value }: { value: string },
  ): Promise<Secret> {
    return this.executor.putSecret({ principal, name, value });
  }

  @Route('GET', '/v1/secrets', {
    summary: "List secrets' names and versions",
    access: ['admin'],
    answers: { 200: pageOf(Secret) },
  })
  listSecrets(@Who() principal: Principal, @Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Secret>> {
    return this.executor.listSecrets({ principal, query });
  }

  @Route('DELETE', '/v1/secrets/:name', { summary: 'Delete a secret', access: ['admin'], answers: { 204: 'Deleted' } })
  deleteSecret(@Who() principal: Principal, @Param('name', { schema: Name }) name: string): Promise<void> {
    return this.executor.deleteSecret({ principal, name });
  }
}
