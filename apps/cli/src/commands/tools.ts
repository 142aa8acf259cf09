import { allPages, type CatalogItem, type Tool, ToolgateError } from '@toolgate/client';
import type { Command } from 'commander';
import { type AgentOptions, asAgent } from '../connect.ts';
import { printList, shorten } from '../output.ts';

export function addToolsCommand(program: Command): void {
  program
    .command('tools')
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
}
