import { isUtf8 } from 'node:buffer';
import { type Executor, Label, LIMITS, type Principal, Refusal } from '@toolgate/contracts';
import { hashText } from '@toolgate/digest';
import { Capacity, takeOrRefuse, weightOf } from '@toolgate/jobs';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Access } from './route.ts';
import { sameSiteCheck, type Site } from './same-site.ts';
import { parseInput } from './schema.pipe.ts';

declare module 'fastify' {
  interface FastifyRequest {
    principal: Principal;
  }
  interface FastifyContextConfig {
    access?: Access;
  }
}

export function headerOf(request: FastifyRequest, name: string): string | undefined {
  return request.headers[name] as string | undefined;
}

/** Node reads a header's bytes as Latin-1. A name must be the same there as in a body, which is UTF-8. */
export function labelIn(request: FastifyRequest, name: string): string | undefined {
  const header = headerOf(request, name.toLowerCase());
  if (header === undefined) return undefined;
  const bytes = Buffer.from(header, 'latin1');
  if (!isUtf8(bytes)) throw new Refusal('invalid_request', `${name} must be UTF-8 text.`);
  return parseInput(Label, bytes.toString(), name);
}

export function authenticate(executor: Executor, request: FastifyRequest): Promise<Principal> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!token) throw new Refusal('unauthenticated', 'Send a key in the header "Authorization: Bearer KEY".');
  return executor.authenticate({ keyHash: hashText(token), tenant: headerOf(request, 'toolgate-tenant') ?? null });
}

/** Decides who may make a request before any of its body is read. A route that declares no access admits nobody. */
export function admission(
  executor: Executor,
  site: Site,
  maxRequests: number,
): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  const capacity = new Capacity(maxRequests);
  const checkSite = sameSiteCheck(site);
  return async (request, reply) => {
    const { access = [] } = request.routeOptions.config;
    // Orchestrators probe under whatever name they know.
    if (access === 'probe') return;
    checkSite(request.headers.host, request.headers.origin);
    if (access === 'public') return;

    const principal = await authenticate(executor, request);
    if (request.is404) throw new Refusal('not_found', 'There is no such route. /openapi.json lists them all.');
    if (access === 'operator' ? !principal.operator : !access.includes(principal.role)) {
      const needed = access === 'operator' ? "the operator's key" : `a key with the role ${access.join(' or ')}`;
      throw new Refusal('forbidden', `This takes ${needed}, and this key's role is ${principal.role}.`);
    }
    request.principal = principal;

    // People have a share apart from their agents, so that they can still cancel, revoke and approve in a flood.
    const holder = `${principal.tenant} ${principal.role === 'agent'}`;
    if (!reply.raw.closed)
      reply.raw.once('close', takeOrRefuse(capacity, 'tenant', holder, weightOf(bytesOf(request))));
  };
}

/** A body of unknown length may be as long as any. */
function bytesOf({ headers }: FastifyRequest): number {
  const declared = headers['transfer-encoding'] ? Infinity : Number(headers['content-length'] ?? 0);
  return Math.min(declared, LIMITS.requestBytes);
}
