import { BUILTIN_DESCRIPTORS, type Builtin, Catalog, fullName, matchesAny, type Pin } from '@toolgate/catalog';
import type { AppliedConfig } from '@toolgate/contracts';
import { Policy } from '@toolgate/policy';
import type { Rulebook } from './explain.ts';

export const BUILTINS = BUILTIN_DESCRIPTORS.map((descriptor): Builtin => ({
  descriptor,
  host: 'session',
  needs: null,
}));

/** What a published name can stand for in a server: a tool that it binds by name, or else whatever follows the prefix. */
function pinsFor(server: string, bindings: string[], names: string[]): Map<string, Pin> {
  const prefix = fullName({ server, tool: '' });
  const exact = new Map(
    bindings.filter((tool) => !tool.includes('*')).map((tool) => [fullName({ server, tool }), tool]),
  );
  const tools = names
    .filter((name) => name.startsWith(prefix))
    .map((name) => exact.get(name) ?? name.slice(prefix.length))
    .filter((tool) => matchesAny(bindings, tool));
  const pinOf = (name: string): Pin => ({
    server,
    definition: { name, inputSchema: {} },
    digest: '',
    class: null,
    risk: null,
  });
  return new Map(tools.map((tool) => [tool, pinOf(tool)]));
}

/** A config by itself, as if its servers had these tools. `published` gives the name under which one is then found. */
export function offlineRulebook(
  config: AppliedConfig,
  names: string[],
): Rulebook & { published(name: string): string } {
  const servers = Object.entries(config.mcpServers);
  const pins = new Map(
    servers.map(([server, { tools }]) => {
      // Of `git` and `git_hub`, the longer has `mcp_git_hub_search`.
      const isAnothers = (name: string): boolean =>
        servers.some(
          ([other]) => other.length > server.length && name.startsWith(fullName({ server: other, tool: '' })),
        );
      return [
        server,
        pinsFor(
          server,
          Object.keys(tools),
          names.filter((name) => !isAnothers(name)),
        ),
      ];
    }),
  );
  const catalog = new Catalog({ config, builtins: BUILTINS, pins, discovered: new Map() });
  const byFullName = new Map([...catalog.tools.values()].map((tool) => [tool.fullName, tool.name]));
  return { config, catalog, policy: new Policy(config), published: (name) => byFullName.get(name) ?? name };
}
