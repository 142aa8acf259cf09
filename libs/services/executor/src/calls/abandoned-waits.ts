import type { Store } from '@toolgate/store';

/** MCP requests that their clients have cancelled. The cancellation may reach another gateway than the request did. */
export class AbandonedWaits {
  constructor(private readonly store: Store) {}

  async add(waiter: string): Promise<void> {
    await this.store.prisma.$executeRaw`
      INSERT INTO abandoned_waits (waiter, times, last_at) VALUES (${waiter}, 1, now())
      ON CONFLICT (waiter) DO UPDATE SET times = abandoned_waits.times + 1, last_at = now()`;
  }

  async times(waiter: string): Promise<number> {
    return (await this.store.prisma.abandonedWait.findUnique({ where: { waiter } }))?.times ?? 0;
  }

  async forgetOld(): Promise<void> {
    await this.store.prisma.$executeRaw`DELETE FROM abandoned_waits WHERE last_at < now() - interval '5 minutes'`;
  }
}
