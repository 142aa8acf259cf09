import { allPages, type CatalogItem, type Tool, ToolgateError } from '@toolgate/client';
import type { Command } from 'commander';
import { type AgentOptions, asAgent, connect } from '../connect.ts';
import { print, printList, shorten } from '../output.ts';

export function addToolsCommand(program: Command): void {
  const command = program.command('tools').description('list tools, and set up the built-in ones');

  command
    .command('list', { isDefault: true })
    .description("list an agent's tools or, for an admin, the whole catalog")
    .option('--agent <name>', 'list as this agent (takes an admin key)')
    .option('--user <name>', 'the user that the agent acts for')
    .action(async (options: AgentOptions) => {
      const tools = await asAgent<(Tool & Partial<CatalogItem>)[]>(options, async (client) => {
        try {
          return await allPages((page) => client.listTools(page));
        } catch (error) {
          if (error instanceof ToolgateError && error.code === 'forbidden')
            return allPages((page) => client.listCatalog(page));
          throw error;
        }
      });
      printList(tools, 'No tools.', {
        name: (tool) => tool.name,
        class: (tool) => tool.class,
        risk: (tool) => tool.risk,
        description: (tool) => (tool.needs ? `UNAVAILABLE: needs ${tool.needs}` : shorten(tool.description, 60)),
      });
    });

  for (const [verb, enabled] of [
    ['enable', true],
    ['disable', false],
  ] as const) {
    command
      .command(verb)
      .description(`${verb} a built-in tool for the whole tenant`)
      .argument('<name>')
      .action(async (name: string) => {
        const client = connect();
        const current = await client.getConfig('builtinTools', name).catch(unlessNotFound);
        const value = { ...(current?.value as object | undefined), enabled };
        const entry = await client.putConfig(
          'builtinTools',
          name,
          value,
          current ? { ifMatch: current.etag } : { ifNoneMatch: '*' },
        );
        print(entry, () => `${name} is ${verb}d.`);
      });
  }

  command
    .command('reset')
    .description("drop the tenant's settings for a built-in tool")
    .argument('<name>')
    .action(async (name: string) => {
      await connect().deleteConfig('builtinTools', name);
      print({ name, reset: true }, () => `${name} has its defaults.`);
    });
}

function unlessNotFound(error: unknown): undefined {
  if (error instanceof ToolgateError && error.code === 'not_found') return undefined;
  throw error;
}
