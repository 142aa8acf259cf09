import { newId } from '@toolgate/digest';
import type { Store } from '@toolgate/store';

export const HEARTBEAT_MS = 1000;
const LIFE_MS = 10_000;
/** The owner stops trusting its heartbeat this much sooner than anyone else does. */
const MARGIN_MS = 2000;
const LATE_MS = 2000;

/** SQL for the owners whose last heartbeat is not late. */
export const PUNCTUAL_OWNERS = `SELECT id FROM owners WHERE expires_at > now() + interval '${LIFE_MS - LATE_MS} milliseconds'`;

/** This process's claim on the calls that it runs. It expires by the database's clock unless `beat` renews it. */
export class Owner {
  /** How many processes run calls, as of the last heartbeat. */
  count = 1;
  private currentId = '';
  private trustedUntil = 0;
  private beating: Promise<void> | undefined;

  constructor(private readonly store: Store) {}

  get id(): string {
    return this.currentId;
  }

  /** Whether a call recorded under `id` is certainly still this process's to dispatch. */
  holds(id: string): boolean {
    return id === this.currentId && performance.now() < this.trustedUntil;
  }

  beat(): Promise<void> {
    return (this.beating ??= this.renew().finally(() => (this.beating = undefined)));
  }

  private async renew(): Promise<void> {
    const sentAt = performance.now();
    const { prisma } = this.store;
    const life = `${LIFE_MS} milliseconds`;
    const renewed =
      await prisma.$executeRaw`UPDATE owners SET expires_at = now() + ${life}::interval WHERE id = ${this.currentId} AND expires_at > now()`;
    if (renewed === 0) {
      // An expired id never comes back: its calls may have been ended, and settled, in the meantime.
      const id = newId('owner');
      await prisma.$executeRaw`INSERT INTO owners (id, expires_at) VALUES (${id}, now() + ${life}::interval)`;
      this.currentId = id;
    }
    this.trustedUntil = sentAt + LIFE_MS - MARGIN_MS;
    this.count = (await this.others()).size + 1;
  }

  async resign(): Promise<void> {
    this.trustedUntil = 0;
    await this.store.prisma.owner.deleteMany({ where: { id: this.currentId } });
  }

  async others(): Promise<Set<string>> {
    if (!this.store.shared) return new Set();
    const rows = await this.store.prisma.$queryRaw<{ id: string }[]>`
      SELECT id FROM owners WHERE id <> ${this.currentId} AND expires_at > now()`;
    return new Set(rows.map(({ id }) => id));
  }

  /** Running calls that no other live process owns. A store that is not shared has no other, so none is waited for. */
  async unownedByOthers(): Promise<{ tenant: string; id: string }[]> {
    const { prisma, shared } = this.store;
    // Deleting the row first means that a late heartbeat cannot renew it.
    await prisma.$executeRaw`DELETE FROM owners WHERE expires_at <= now() OR (NOT ${shared} AND id <> ${this.currentId})`;
    return prisma.$queryRaw`SELECT tenant, id FROM calls WHERE status = 'running' AND owner NOT IN (SELECT id FROM owners WHERE id <> ${this.currentId})`;
  }

  /** Leaves word for whichever process owns the call. */
  async requestCancel(tenant: string, id: string): Promise<void> {
    await this.store.prisma.call.updateMany({
      where: { tenant, id, status: 'running' },
      data: { cancelRequested: true },
    });
  }

  /** This process's running calls that another has been asked to cancel. */
  async cancelRequests(): Promise<string[]> {
    const rows = await this.store.prisma.$queryRaw<{ id: string }[]>`
      SELECT id FROM calls WHERE status = 'running' AND owner = ${this.currentId} AND cancel_requested`;
    return rows.map(({ id }) => id);
  }
}
