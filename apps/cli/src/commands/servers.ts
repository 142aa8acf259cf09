import { allPages, type NewBinding, type Server } from '@toolgate/client';
import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { grid, print, printList, shorten, table, visible, visibleLines } from '../output.ts';

function allServers(): Promise<Server[]> {
  const client = connect();
  return allPages((page) => client.listServers(page));
}

export function addServerCommands(program: Command): void {
  const servers = program.command('servers').description('list MCP servers, and accept their tools');

  servers
    .command('list', { isDefault: true })
    .description('list servers with their status')
    .action(async () => {
      printList(await allServers(), 'No servers. Add one under mcpServers in the config.', {
        name: (server) => server.name,
        transport: (server) => server.transport,
        status: (server) => server.status,
        bound: ({ tools }) => tools.filter(({ status }) => status === 'bound').length,
        waiting: ({ tools }) => tools.filter(({ status }) => status === 'unbound' || status === 'changed').length,
        error: ({ error }) => error && shorten(error, 100),
      });
    });

  servers
    .command('show')
    .description("show a server's tools, and its error output if it is down")
    .argument('<server>')
    .action(async (name: string) => {
      const server = (await allServers()).find((candidate) => candidate.name === name);
      if (!server) throw new Error(`There is no server "${name}". \`toolgate servers\` lists them.`);
      print(server, () => describe(server));
    });

  servers
    .command('bind')
    .description('accept a new or changed tool as it is now')
    .argument('<server>')
    .argument('<tool>', "the server's own name for it")
    .requiredOption('--class <class>', 'read, sandbox, shared-write, external, production, publication or spend')
    .option('--risk <risk>', 'low, medium, high or critical')
    .option('--labels <labels...>', 'untrusted, private or outbound')
    .option('--digest <hash>', 'accept it only if this is still its definition')
    .action(async (server: string, tool: string, flags: Omit<NewBinding, 'tool'>) => {
      const bound = await connect().bindTool(server, { tool, ...flags });
      print(bound, () => visible(`Bound ${bound.name} as ${bound.publishedAs}, class ${bound.class}.`));
    });
}

function describe({ displayName, status, protocolVersion, error, stderr, tools }: Server): string {
  const facts = grid([
    ['Server', displayName],
    ['Status', status],
    ['Protocol', protocolVersion],
    ['Error', error],
  ]);
  const listed = table(tools, {
    tool: (tool) => tool.name,
    status: (tool) => tool.status,
    class: (tool) => tool.class ?? `(${tool.suggestedClass}?)`,
    'published as': (tool) => tool.publishedAs,
    description: (tool) => shorten(tool.description, 50),
  });
  return [facts, stderr && visibleLines(stderr), tools.length > 0 && listed].filter(Boolean).join('\n\n');
}
