import { Approvals } from '@toolgate/approvals';
import { type Builtin, Pins, SchemaChecker } from '@toolgate/catalog';
import { type ConfigByTenant, ConfigRevisions } from '@toolgate/config';
import { type Adapter, BuiltinRunner, type Registry, type SessionToolContext } from '@toolgate/contracts';
import { Keys, Runs, Tenants } from '@toolgate/identity';
import { CallReader, Ledger, Owner, Receipts, Signer } from '@toolgate/ledger';
import type { Store, StoreLocation } from '@toolgate/store';
import { sessionTools } from '@toolgate/tools-sessions';
import { Keyring, Secrets } from '@toolgate/vault';
import { Snapshots } from './tenants/snapshots.ts';
import { Upstreams } from './upstreams/upstreams.ts';

export interface ExecutorOptions {
  store: StoreLocation;
  masterKey: Buffer;
  operatorKeyHash: string;
  configs: ConfigByTenant;
}

export interface Peers {
  registry: Registry;
  adapter: Adapter;
}

/** What the executor is made of. Each of its files picks the few that it needs. */
export interface Parts extends Peers {
  store: Store;
  tenants: Tenants;
  keys: Keys;
  runs: Runs;
  secrets: Secrets;
  pins: Pins;
  schemas: SchemaChecker;
  signer: Signer;
  ledger: Ledger;
  calls: CallReader;
  receipts: Receipts;
  owner: Owner;
  approvals: Approvals;
  snapshots: Snapshots;
  upstreams: Upstreams;
  sessions: BuiltinRunner<Pick<SessionToolContext, 'run' | 'environment'>>;
}

/** Opens the keys, applies the config, and starts connecting to its servers. */
export async function assemble(
  store: Store,
  { masterKey, configs: file }: ExecutorOptions,
  { registry, adapter }: Peers,
): Promise<Parts> {
  const keyring = await Keyring.open(store, masterKey);
  const signer = await Signer.open(store, keyring);
  const configs = new ConfigRevisions(store, keyring);
  await configs.apply(file);
  const owner = new Owner(store);
  await owner.beat();

  const sessions: Parts['sessions'] = new BuiltinRunner(sessionTools);
  const builtins: Builtin[] = [
    ...(await adapter.describeTools()).map((tool) => ({ ...tool, host: 'sandbox' as const })),
    ...sessions.tools.map(({ descriptor }) => ({ descriptor, needs: null, host: 'session' as const })),
  ];
  const keys = new Keys(store);
  const secrets = new Secrets(store, keyring);
  const pins = new Pins(store);
  const snapshots = new Snapshots({ store, configs, keys, secrets, pins, builtins });
  const upstreams = new Upstreams({ registry, snapshots, pins });
  snapshots.onChange = (snapshot) => upstreams.follow(snapshot);
  await snapshots.refresh();

  const ledger = new Ledger(store, keyring, signer);
  const calls = new CallReader(store, keyring);
  return {
    store,
    registry,
    adapter,
    keys,
    secrets,
    pins,
    signer,
    ledger,
    calls,
    owner,
    snapshots,
    upstreams,
    sessions,
    tenants: new Tenants(store),
    runs: new Runs(store),
    schemas: new SchemaChecker(),
    receipts: new Receipts(store),
    approvals: new Approvals(store, ledger, calls),
  };
}
