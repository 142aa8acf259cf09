import { type AccessApi, DEFAULT_TENANT, type Principal, Refusal } from '@toolgate/contracts';
import { isUsable, principalOf } from '@toolgate/identity';
import type { Parts } from '../parts.ts';
import { fromStore } from '../pipeline/passage.ts';

type Needs = Pick<Parts, 'store' | 'snapshots' | 'upstreams' | 'tenants' | 'keys' | 'secrets'>;

export function accessApi(
  { store, snapshots, upstreams, tenants, keys, secrets }: Needs,
  operatorKeyHash: string,
): Omit<AccessApi, 'isReady'> {
  /** A change holds in this process by the time that it is answered. */
  const applied = async <Result>(change: Promise<Result>): Promise<Result> => {
    const result = await change;
    await snapshots.refresh();
    return result;
  };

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

    createTenant: ({ name }) => applied(tenants.create(name)),
    listTenants: ({ query }) => tenants.list(query),

    createKey: ({ principal, key }) => applied(keys.issue(principal.tenant, key)),
    listKeys: ({ principal, query }) => keys.list(principal.tenant, query),
    revokeKey: ({ principal, id }) => applied(keys.revoke(principal.tenant, id)),

    async putSecret({ principal, name, value }) {
      const secret = await applied(secrets.put(principal.tenant, name, value));
      // The servers that use it restart, and their tools are there for the next request.
      await upstreams.tried(principal.tenant);
      return secret;
    },
    listSecrets: ({ principal, query }) => secrets.list(principal.tenant, query),
    deleteSecret: ({ principal, name }) => applied(secrets.delete(principal.tenant, name)),
  };
}
