import { IssuerConfig } from '@toolgate/contracts';
import { expect, test } from 'vitest';
import { principalIn } from './token-claims.ts';

function read(type, claims, entry) {
  const issuer = IssuerConfig.parse({
    type,
    url: 'https://issuer.test',
    audience: 'toolgate',
    tenants: ['default'],
    roles: { agent: ['*'], approver: ['Approvers'] },
    login: { clientId: 'cli' },
    ...entry,
  });
  try {
    const { role, subject, user, groups } = principalIn(claims, 'corp', issuer);
    return [role, subject, user, ...groups].filter(Boolean).join(' ');
  } catch (error) {
    return error.code;
  }
}

const names = { agents: { 'app-id': 'coder' }, users: { 'object-id': 'sam' }, groups: { 'group-id': 'finance' } };
const entraUser = { sub: 'pairwise', oid: 'object-id', scp: 'tools', groups: ['group-id'], roles: ['Approvers'] };
const oktaUser = { sub: 'sam@example.com', uid: '00u1', scp: ['openid'], groups: ['Approvers'] };
const keycloakUser = {
  sub: 'uuid',
  preferred_username: 'sam',
  groups: ['/finance'],
  realm_access: { roles: ['Approvers'] },
};

test.for([
  ['entra', 'a v2 token for a user', { ...entraUser, azp: 'app-id' }, 'agent coder sam finance'],
  ['entra', 'a v1 token for a user', { ...entraUser, appid: 'app-id' }, 'agent coder sam finance'],
  ['entra', "an app's own token", { sub: 'x', oid: 'x', azp: 'app-id', roles: ['Approvers'] }, 'agent coder'],
  ['entra', 'a sign-in', { ...entraUser, azp: 'cli' }, 'approver sam finance'],
  [
    'entra',
    'too many groups',
    { oid: 'x', scp: 'tools', azp: 'app-id', _claim_names: { groups: 'src1' } },
    'unauthenticated',
  ],
  ['entra', 'too many groups, in short', { oid: 'x', scp: 'tools', azp: 'app-id', hasgroups: true }, 'unauthenticated'],
  ['okta', 'a token for a user', { ...oktaUser, cid: 'app-id' }, 'agent coder sam@example.com Approvers'],
  ['okta', "an app's own token", { sub: 'app-id', cid: 'app-id' }, 'agent coder'],
  ['okta', 'a sign-in', { ...oktaUser, cid: 'cli' }, 'approver sam@example.com Approvers'],
  ['keycloak', 'a token for a user', { ...keycloakUser, azp: 'ide' }, 'agent ide sam finance'],
  [
    'keycloak',
    "a service account's token",
    { azp: 'Batch', preferred_username: 'service-account-batch' },
    'agent Batch',
  ],
  ['keycloak', 'a sign-in', { ...keycloakUser, azp: 'cli' }, 'approver sam finance'],
  ['standard', "the login client's own token", { sub: 'cli', client_id: 'cli', roles: ['Approvers'] }, 'forbidden'],
  ['standard', 'a sign-in with no role', { sub: 'sam', client_id: 'cli' }, 'forbidden'],
  ['standard', 'no client', { sub: 'sam' }, 'unauthenticated'],
  ['standard', 'a name with a line break', { sub: 'sam\nalex', client_id: 'ide' }, 'unauthenticated'],
  ['standard', 'a token that is bound to a key', { sub: 'a', client_id: 'a', cnf: { jkt: 'x' } }, 'unauthenticated'],
])('%s: %s', ([type, , claims, principal]) => {
  expect(read(type, claims, { names })).toBe(principal);
});

test('claims can be named, also by a URL or a nested path, and naming the agent does not change the client', () => {
  const claims = { agent: 'https://example.com/agent', user: 'email', role: 'resource_access.toolgate.roles' };
  const token = {
    sub: 's',
    email: 'sam@example.com',
    'https://example.com/agent': 'cli',
    resource_access: { toolgate: { roles: ['Approvers'] } },
  };
  expect(read('standard', { ...token, client_id: 'ide' }, { claims })).toBe('agent cli sam@example.com');
  expect(read('standard', { ...token, client_id: 'cli' }, { claims })).toBe('approver sam@example.com');
});
