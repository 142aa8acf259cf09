import type { Actor, EntryBody, EntryPayload, EventBody } from '@toolgate/contracts';
import { newId } from '@toolgate/digest';
import { leafHash } from '@toolgate/proofs';
import type { Store, Transaction } from '@toolgate/store';
import type { Keyring } from '@toolgate/vault';
import type { Signer } from './signer.ts';

/** What one change adds to the log and to the event stream. It is committed with that change. */
export interface OutboxItem {
  /** `jws` is left out for a call's receipt, which is stored already. */
  leaf?: { id: string; hash: string; jws?: string };
  events: EventBody[];
}

export function leafOf(id: string, jws: string): { id: string; hash: string } {
  return { id, hash: leafHash(jws).toString('base64') };
}

const PROGRESS_TEXT = 'progress';

export class Outbox {
  constructor(
    private readonly store: Store,
    private readonly signer: Signer,
    private readonly keyring: Keyring,
  ) {}

  /** Signs an entry for the log. It is part of `transaction`, so the change and its record stand or fall together. */
  async record(
    transaction: Transaction,
    tenant: string,
    actor: Actor,
    body: EntryBody,
    events: EventBody[] = [],
  ): Promise<void> {
    const payload: EntryPayload = { v: 1, id: newId('entry'), tenant, ...actor, at: new Date().toISOString(), ...body };
    const jws = this.signer.sign(payload);
    await add(transaction, tenant, { leaf: { ...leafOf(payload.id, jws), jws }, events });
  }

  announce(tenant: string, events: EventBody[], client: Transaction = this.store.prisma): Promise<void> {
    const sealed = events.map((event) =>
      withProgressText(event, (text) => this.keyring.seal(tenant, PROGRESS_TEXT, text).toString('base64')),
    );
    return add(client, tenant, { events: sealed });
  }

  /** A tool's progress text is its output, so it is stored sealed like a result. */
  unseal<Event extends EventBody>(tenant: string, event: Event): Event {
    return withProgressText(event, (text) =>
      this.keyring.open<string>(tenant, PROGRESS_TEXT, Buffer.from(text, 'base64')),
    );
  }
}

function withProgressText<Event extends EventBody>(event: Event, change: (text: string) => string): Event {
  return event.type === 'ContentDelta' && event.message !== undefined
    ? { ...event, message: change(event.message) }
    : event;
}

async function add(client: Transaction, tenant: string, item: OutboxItem): Promise<void> {
  await client.outbox.createMany({ data: { tenant, items: JSON.stringify(item) } });
}
