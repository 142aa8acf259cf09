import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '@toolgate/digest';
import type { Signals } from '@toolgate/jobs';
import type { Owner } from '@toolgate/ledger';
import { TRUSTED_MS } from '../tenants/snapshots.ts';

/** Makes a change hold on every executor before its maker is answered, so that the next request may go to any. */
export class CatchUp {
  private readonly waiting = new Map<string, (ownerId: string) => void>();

  constructor(
    private readonly signals: Signals,
    private readonly owner: Owner,
    private readonly refresh: () => Promise<unknown>,
  ) {
    signals.on('changed', (id) => {
      refresh().then(
        () => signals.send('caught-up', `${id} ${owner.id}`),
        () => undefined,
      );
    });
    signals.on('caught-up', (name) => {
      const [id = '', ownerId = ''] = name.split(' ');
      this.waiting.get(id)?.(ownerId);
    });
  }

  /** One that does not answer is waited for until it has stopped trusting what it knew. */
  async everywhere(): Promise<void> {
    const [others] = await Promise.all([this.owner.others(), this.refresh()]);
    if (others.size === 0) return;
    const id = newId('change');
    const answered = new Promise<void>((resolve) =>
      this.waiting.set(id, (ownerId) => others.delete(ownerId) && others.size === 0 && resolve()),
    );
    this.signals.send('changed', id);
    await Promise.race([answered, sleep(TRUSTED_MS)]);
    this.waiting.delete(id);
  }
}
