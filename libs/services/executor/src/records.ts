import type { Actor, AdminAction, JsonObject } from '@toolgate/contracts';
import { CallReader, Ledger, Outbox, Signer } from '@toolgate/ledger';
import { LogHeads } from '@toolgate/log';
import type { Store, Transaction } from '@toolgate/store';
import { Keyring } from '@toolgate/vault';

/** The store with its keys opened: what both the server and the offline commands write through. */
export interface Records {
  store: Store;
  keyring: Keyring;
  signer: Signer;
  outbox: Outbox;
  ledger: Ledger;
  calls: CallReader;
  heads: LogHeads;
}

export async function openRecords(store: Store, masterKey: Buffer): Promise<Records> {
  const keyring = await Keyring.open(store, masterKey);
  const signer = await Signer.open(store, keyring);
  return {
    store,
    keyring,
    signer,
    outbox: new Outbox(store, signer, keyring),
    ledger: new Ledger(store, keyring, signer),
    calls: new CallReader(store, keyring),
    heads: new LogHeads(keyring, signer),
  };
}

/** A change to the whole installation is an entry in every tenant's log. */
export async function recordEverywhere(
  outbox: Outbox,
  transaction: Transaction,
  actor: Actor,
  action: AdminAction,
  details: JsonObject,
): Promise<void> {
  for (const { name } of await transaction.tenant.findMany())
    await outbox.record(transaction, name, actor, { kind: 'admin', action, details });
}
