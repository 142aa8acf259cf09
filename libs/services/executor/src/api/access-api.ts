import {
  type AccessApi,
  DEFAULT_TENANT,
  type JsonObject,
  type Key,
  type Principal,
  Refusal,
} from '@toolgate/contracts';
import { isUsable, principalOf } from '@toolgate/identity';
import type { Parts } from '../parts.ts';
import { fromStore } from '../pipeline/passage.ts';

type Needs = Pick<Parts, 'store' | 'snapshots' | 'upstreams' | 'tenants' | 'keys' | 'secrets' | 'changes'>;

export function accessApi(
  { store, snapshots, upstreams, tenants, keys, secrets, changes }: Needs,
  operatorKeyHash: string,
): Omit<AccessApi, 'isReady'> {
  const operatorIn = async (tenant: string): Promise<Principal> => {
    if (!snapshots.has(tenant)) await fromStore(snapshots.refresh());
    return {
      tenant: snapshots.of(tenant).tenant,
      role: 'admin',
      subject: 'operator',
      user: null,
      keyId: 'operator',
      operator: true,
    };
  };

  return {
    async authenticate({ keyHash, tenant }) {
      if (!snapshots.isConfirmed) await snapshots.confirm();
      // Hashes are compared, so the time taken says nothing about the key.
      if (keyHash === operatorKeyHash) return operatorIn(tenant ?? DEFAULT_TENANT);
      // Another process may have issued the key a moment ago.
      if (store.shared && !snapshots.keyWithHash(keyHash)) await fromStore(snapshots.refresh());
      const key = snapshots.keyWithHash(keyHash);
      if (!key || !isUsable(key))
        throw new Refusal('unauthenticated', 'This key is unknown, revoked or expired. Ask an admin for a new one.');
      if (tenant !== null && tenant !== key.tenant)
        throw new Refusal('forbidden', 'Only the operator may choose a tenant. Remove the Toolgate-Tenant header.');
      return principalOf(key);
    },

    createTenant: ({ principal, name }) =>
      changes.make(
        { ...principal, tenant: name },
        'tenant.create',
        (transaction) => tenants.create(transaction, name),
        () => ({ name }),
      ),
    listTenants: ({ query }) => tenants.list(query),

    createKey: ({ principal, key }) =>
      changes.make(
        principal,
        'key.create',
        (transaction) => keys.issue(transaction, principal.tenant, key),
        keyDetails,
      ),
    listKeys: ({ principal, query }) => keys.list(principal.tenant, query),
    async revokeKey({ principal, id }) {
      await changes.make(
        principal,
        'key.revoke',
        (transaction) => keys.revoke(transaction, principal.tenant, id),
        keyDetails,
      );
    },

    async putSecret({ principal, name, value }) {
      const secret = await changes.make(
        principal,
        'secret.set',
        (transaction) => secrets.put(transaction, principal.tenant, name, value),
        ({ version }) => ({ name, version }),
      );
      // The servers that use it restart, and their tools are there for the next request.
      await upstreams.tried(principal.tenant);
      return secret;
    },
    listSecrets: ({ principal, query }) => secrets.list(principal.tenant, query),
    deleteSecret: ({ principal, name }) =>
      changes.make(
        principal,
        'secret.delete',
        (transaction) => secrets.delete(transaction, principal.tenant, name),
        () => ({ name }),
      ),
  };
}

function keyDetails({ id, role, subject, user, expiresAt }: Key): JsonObject {
  return { keyId: id, role, subject, user, expiresAt };
}
