import {
  type Caller,
  type DiscoveredTool,
  milliseconds,
  type ServerConfig,
  type TenantConfig,
  type ToolDescriptor,
} from '@toolgate/contracts';
import { hashJson } from '@toolgate/digest';
import { LRUCache } from 'lru-cache';
import { type Binding, type Pin, type UpstreamTool, upstreamTools } from './bindings.ts';
import type { CatalogTool } from './catalog-tool.ts';
import { permissionsOf, type Permits } from './permissions.ts';
import { fullName, namePublisher } from './published-names.ts';

export interface Builtin {
  descriptor: ToolDescriptor;
  host: 'sandbox' | 'session';
  needs: string | null;
}

export interface CatalogSources {
  config: TenantConfig;
  builtins: Builtin[];
  /** By server, then by the upstream's own tool name. */
  pins: ReadonlyMap<string, ReadonlyMap<string, Pin>>;
  discovered: ReadonlyMap<string, DiscoveredTool[]>;
}

export type PublishedTool = UpstreamTool & { publishedAs: string | null };

/** One tenant's tools at one moment. It never changes; a new one replaces it. */
export class Catalog {
  readonly tools = new Map<string, CatalogTool>();
  readonly byServer = new Map<string, PublishedTool[]>();
  private readonly config: TenantConfig;
  private readonly permissions = new LRUCache<string, Permits>({ max: 10_000 });

  constructor({ config, builtins, pins, discovered }: CatalogSources) {
    this.config = config;
    for (const builtin of builtins) this.tools.set(builtin.descriptor.name, builtinTool(builtin));

    const servers = Object.entries(config.mcpServers)
      .filter(([, server]) => server.enabled)
      .map(([name, server]) => ({
        name,
        server,
        tools: upstreamTools(server, pins.get(name) ?? new Map(), discovered.get(name)),
      }));
    const publish = namePublisher(
      servers.flatMap(({ name, tools }) =>
        tools.filter((tool) => tool.binding).map((tool) => ({ server: name, tool: tool.definition.name })),
      ),
    );
    for (const { name, server, tools } of servers) {
      const carrier = carrierDigest(server);
      const published = tools.map((tool): PublishedTool => {
        if (!tool.binding) return { ...tool, publishedAs: null };
        const publishedAs = publish({ server: name, tool: tool.definition.name });
        this.tools.set(publishedAs, upstreamTool(publishedAs, { name, server, carrier }, tool, tool.binding));
        return { ...tool, publishedAs };
      });
      this.byServer.set(name, published);
    }
  }

  /** The tool, if it exists and the caller may use it. The two cases are told apart to nobody. */
  permitted(caller: Caller, name: string): CatalogTool | undefined {
    const tool = this.tools.get(name);
    return tool && this.permits(caller)(tool) ? tool : undefined;
  }

  listFor(caller: Caller): CatalogTool[] {
    const permits = this.permits(caller);
    return [...this.tools.values()].filter((tool) => !tool.changed && tool.needs === null && permits(tool));
  }

  private permits(caller: Caller): Permits {
    const key = `${caller.agent}\n${caller.user ?? ''}`;
    let permits = this.permissions.get(key);
    if (!permits) this.permissions.set(key, (permits = permissionsOf(this.config, caller)));
    return permits;
  }
}

/** Secrets are still placeholders here, so this covers their names and not their values. */
function carrierDigest({ command, args, env, cwd, url, headers }: ServerConfig): string {
  return hashJson({ command, args, env, cwd, url, headers });
}

function builtinTool({ descriptor, host, needs }: Builtin): CatalogTool {
  const { name, description, inputSchema, outputSchema, group, risk, limits } = descriptor;
  return {
    name,
    fullName: name,
    group,
    definition: {
      name,
      description,
      inputSchema,
      outputSchema,
      annotations: { readOnlyHint: descriptor.class === 'read' },
    },
    source: 'builtin',
    target: { kind: host },
    digest: hashJson(descriptor),
    class: descriptor.class,
    risk,
    forceApproval: false,
    onUncertain: 'refuse',
    environment: undefined,
    timeoutMs: milliseconds(limits.timeout),
    textChars: limits.textChars,
    changed: false,
    needs,
  };
}

function upstreamTool(
  publishedAs: string,
  { name, server, carrier }: { name: string; server: ServerConfig; carrier: string },
  { definition, digest, status }: UpstreamTool,
  binding: Binding,
): CatalogTool {
  const origin = { server: name, tool: definition.name };
  return {
    name: publishedAs,
    fullName: fullName(origin),
    group: `mcp:${name}`,
    definition: { ...definition, name: publishedAs },
    source: 'mcp',
    target: { kind: 'upstream', ...origin, definitionDigest: digest },
    digest: hashJson({ definition: digest, server: name, carrier }),
    class: binding.class,
    risk: binding.risk,
    forceApproval: binding.forceApproval,
    onUncertain: binding.onUncertain,
    environment: server.environment,
    timeoutMs: milliseconds(server.timeout),
    textChars: undefined,
    changed: status === 'changed',
    needs: null,
  };
}
