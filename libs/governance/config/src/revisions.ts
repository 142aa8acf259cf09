import { type AppliedConfig, CONFIG_FILE, DEFAULT_TENANT, SetupError } from '@toolgate/contracts';
import type { Outbox } from '@toolgate/ledger';
import { lockUntilCommit, nextRevision, type Store, type Transaction } from '@toolgate/store';
import type { Keyring } from '@toolgate/vault';
import { type ConfigByTenant, EMPTY_CONFIG } from './load.ts';

/** Each tenant's config, as numbered revisions. They are sealed, since files often hold tokens as plain text. */
export class ConfigRevisions {
  constructor(
    private readonly store: Store,
    private readonly keyring: Keyring,
    private readonly outbox: Outbox,
  ) {}

  /**
   * Makes the file's tenants, and empties the config of those that it does not name. An unchanged one gets no revision.
   * Having no file is fine only for a store that has no config either.
   */
  apply(configs: ConfigByTenant | undefined): Promise<void> {
    const byTenant = new Map(Object.entries(configs ?? { [DEFAULT_TENANT]: EMPTY_CONFIG }));
    return this.store.prisma.$transaction(async (transaction) => {
      await lockUntilCommit(transaction, 'config');
      await transaction.tenant.createMany({
        data: [...byTenant.keys()].map((name) => ({ name })),
        skipDuplicates: true,
      });
      for (const { name: tenant } of await transaction.tenant.findMany()) {
        const current = (await this.changedSince(tenant, 0, transaction)) ?? EMPTY_CONFIG;
        // Erasing cannot be undone, so leaving a tenant out does not shorten its retention.
        const audit = { ...EMPTY_CONFIG.audit, retention: current.audit.retention };
        const config = byTenant.get(tenant) ?? { ...EMPTY_CONFIG, audit };
        const changed = (Object.keys(config) as (keyof AppliedConfig)[]).filter(
          (key) => JSON.stringify(config[key]) !== JSON.stringify(current[key]),
        );
        if (changed.length === 0) continue;
        if (!configs) {
          throw new SetupError(
            'This store has been set up from a config file, and there is no toolgate.yaml here. Name the file with --config.',
          );
        }
        const revision = await nextRevision(transaction, tenant);
        const sealed = this.keyring.seal(tenant, `config/${revision}`, config);
        await transaction.configRevision.create({ data: { tenant, revision, sealed } });
        // Names only: values may be tokens, and the log is kept for good.
        await this.outbox.record(transaction, tenant, CONFIG_FILE, {
          kind: 'admin',
          action: 'config.apply',
          details: { revision, changed },
        });
      }
    });
  }

  async changedSince(
    tenant: string,
    revision: number,
    client: Transaction = this.store.prisma,
  ): Promise<AppliedConfig | undefined> {
    const row = await client.configRevision.findFirst({
      where: { tenant, revision: { gt: revision } },
      orderBy: { revision: 'desc' },
    });
    return row ? this.keyring.open<AppliedConfig>(tenant, `config/${row.revision}`, row.sealed) : undefined;
  }
}
