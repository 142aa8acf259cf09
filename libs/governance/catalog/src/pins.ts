import {
  type Actor,
  CONFIG_FILE,
  type DiscoveredTool,
  type EntryBody,
  type Risk,
  type ServerConfig,
  type ToolClass,
  type ToolDefinition,
  type ToolLabel,
} from '@toolgate/contracts';
import type { Outbox } from '@toolgate/ledger';
import { lockUntilCommit, nextRevision, type Store, type Transaction } from '@toolgate/store';
import { patternFor, type Pin } from './bindings.ts';

export class Pins {
  constructor(
    private readonly store: Store,
    private readonly outbox: Outbox,
  ) {}

  /**
   * Binds the tools that the file's names and globs cover, once for each name or glob: what appears or changes later
   * waits for an admin, unless the server sets `autoBind`.
   */
  bindFromFile(tenant: string, server: string, config: ServerConfig, tools: DiscoveredTool[]): Promise<void> {
    return this.store.prisma.$transaction(async (transaction) => {
      await lockUntilCommit(transaction, `pins/${tenant}/${server}`);
      const data = Object.keys(config.tools).map((pattern) => ({ tenant, server, pattern }));
      const firstApplied = await transaction.appliedPattern.createManyAndReturn({ data, skipDuplicates: true });
      const fresh = new Set(firstApplied.map((row) => row.pattern));
      const rows = await transaction.pin.findMany({ where: { tenant, server }, select: { tool: true, digest: true } });
      const pinned = new Map(rows.map((row) => [row.tool, row.digest]));

      const accepted = tools.filter(({ definition: { name }, digest }) => {
        const pattern = patternFor(config, name);
        if (pattern === undefined || config.tools[pattern]?.disabled)
          return config.autoBind && pinned.has(name) && pinned.get(name) !== digest;
        return config.autoBind ? pinned.get(name) !== digest : fresh.has(pattern) && !pinned.has(name);
      });
      if (accepted.length === 0) return;
      const revision = await nextRevision(transaction, tenant);
      const columns = accepted.map((tool) => columnsOf(tool, revision));
      await transaction.pin.createMany({
        data: columns.filter(({ tool }) => !pinned.has(tool)).map((added) => ({ tenant, server, ...added })),
      });
      for (const changed of columns.filter(({ tool }) => pinned.has(tool)))
        await save(transaction, tenant, server, changed);
      await this.outbox.record(transaction, tenant, CONFIG_FILE, entryFor(server, accepted));
    });
  }

  accept(tenant: string, pin: Pin, actor: Actor): Promise<void> {
    return this.store.prisma.$transaction(async (transaction) => {
      await lockUntilCommit(transaction, `pins/${tenant}/${pin.server}`);
      // Accepting a changed tool again does not take its labels away unasked.
      const binding = { class: pin.class, risk: pin.risk, labels: pin.labels };
      const columns = columnsOf(pin, await nextRevision(transaction, tenant));
      await save(transaction, tenant, pin.server, { ...columns, ...binding });
      await this.outbox.record(transaction, tenant, actor, entryFor(pin.server, [pin], binding));
    });
  }

  async changedSince(tenant: string, revision: number): Promise<Pin[]> {
    const rows = await this.store.prisma.pin.findMany({ where: { tenant, revision: { gt: revision } } });
    return rows.map((row) => ({
      server: row.server,
      definition: JSON.parse(row.definition) as ToolDefinition,
      digest: row.digest,
      class: row.class as ToolClass | null,
      risk: row.risk as Risk | null,
      labels: row.labels as ToolLabel[],
    }));
  }
}

function entryFor(server: string, accepted: DiscoveredTool[], binding?: Pick<Pin, 'class' | 'risk'>): EntryBody {
  const tools = Object.fromEntries(accepted.map(({ definition, digest }) => [definition.name, digest]));
  return { kind: 'admin', action: 'tool.bind', details: { server, tools, ...binding } };
}

interface PinColumns {
  tool: string;
  digest: string;
  definition: string;
  revision: number;
  class?: string | null;
  risk?: string | null;
  labels?: string[] | undefined;
}

function columnsOf({ definition, digest }: DiscoveredTool, revision: number): PinColumns {
  return { tool: definition.name, digest, definition: JSON.stringify(definition), revision };
}

async function save(transaction: Transaction, tenant: string, server: string, columns: PinColumns): Promise<void> {
  await transaction.pin.upsert({
    where: { tenant_server_tool: { tenant, server, tool: columns.tool } },
    create: { tenant, server, ...columns },
    update: columns,
  });
}
