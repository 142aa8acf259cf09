import { BUILTIN_DESCRIPTORS, fullName } from '@toolgate/catalog';
import { allPages } from '@toolgate/client';
import { resolveConfig, sourceOf } from '@toolgate/config';
import { type ConfigLayer, messageOf } from '@toolgate/contracts';
import { type DescribedTool, idleEntries, unreadArguments } from '@toolgate/explain';
import { connect } from '../connect.ts';
import { print, visible } from '../output.ts';
import { readFiles, withBundles } from './offline.ts';

interface Report {
  warnings: string[];
  unchecked: string[];
}

/** By server. Only a running gateway knows the tools' schemas, since a check starts nothing. */
async function upstreamTools(tenant: string): Promise<Map<string, DescribedTool[]>> {
  const client = connect({ tenant });
  const [servers, catalog] = await Promise.all([
    allPages((page) => client.listServers(page)),
    allPages((page) => client.listCatalog(page)),
  ]);
  const schemas = new Map(catalog.map(({ name, inputSchema }) => [name, inputSchema]));
  return new Map(
    servers.map(({ name: server, tools }) => [
      server,
      tools.flatMap(({ name: tool, publishedAs: name }): DescribedTool[] =>
        name === null
          ? []
          : [
              {
                name,
                fullName: fullName({ server, tool }),
                group: `mcp:${server}`,
                inputSchema: schemas.get(name) ?? {},
              },
            ],
      ),
    ]),
  );
}

async function checkTenant(tenant: string, layer: ConfigLayer, report: Report): Promise<void> {
  const config = resolveConfig(layer);
  const tools: DescribedTool[] = BUILTIN_DESCRIPTORS.map(({ name, group, inputSchema }) => ({
    name,
    fullName: name,
    group,
    inputSchema,
  }));
  const servers = Object.keys(config.mcpServers).filter((name) => config.mcpServers[name]?.enabled);
  if (servers.length > 0) {
    try {
      const known = await upstreamTools(tenant);
      tools.push(...servers.flatMap((name) => known.get(name) ?? []));
      for (const name of servers.filter((each) => !known.get(each)?.length))
        report.unchecked.push(`the tools of ${name}, in tenant ${tenant}: the running gateway has bound none.`);
    } catch (error) {
      report.unchecked.push(
        `the servers' tools in tenant ${tenant}, which only a running gateway knows. ${messageOf(error)}`,
      );
    }
  }
  for (const { text, cause } of [...unreadArguments(config, tools), ...idleEntries(config, tools)])
    report.warnings.push(`${sourceOf(config, cause)}: ${text}`);
}

export async function checkConfig(files: string[], { strict = false }: { strict?: boolean }): Promise<void> {
  const tenants = readFiles(files);
  await withBundles(tenants, async () => {});
  const report: Report = { warnings: [], unchecked: [] };
  for (const [tenant, layer] of Object.entries(tenants)) await checkTenant(tenant, layer, report);
  const lines = [
    ...report.warnings,
    ...report.unchecked.map((what) => `Not checked: ${what}`),
    `${files.join(' with ')} is valid.`,
  ];
  print({ valid: true, ...report }, () => lines.map(visible).join('\n'));
  if (strict && report.warnings.length > 0) process.exitCode = 1;
}
