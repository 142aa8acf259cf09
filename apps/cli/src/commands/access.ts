import { type AccessRequest, allPages } from '@toolgate/client';
import { type Command, Option } from 'commander';
import { connect } from '../connect.ts';
import { print, printList, shorten, visible } from '../output.ts';

const whatOf = ({ server, tools }: AccessRequest): string => `${tools?.join(', ') ?? 'every tool'} of ${server}`;

export function addAccessCommands(program: Command): void {
  const access = program.command('access').description('ask for access to a server, and decide such requests');

  access
    .command('list', { isDefault: true })
    .description('list your own requests or, for an admin, all')
    .addOption(new Option('--status <status>').choices(['pending', 'approved', 'denied']).default('pending'))
    .action(async ({ status }: Pick<AccessRequest, 'status'>) => {
      const client = connect();
      printList(await allPages((page) => client.listAccessRequests({ ...page, status })), `No request is ${status}.`, {
        id: (request) => request.id,
        for: ({ user, agent }) => (user === null ? `agent ${agent}` : `user ${user}`),
        'asked by': ({ user, agent }) => (agent === null ? user : `agent ${agent}`),
        tools: whatOf,
        reason: ({ reason }) => reason && shorten(reason, 80),
        note: ({ note }) => note && shorten(note, 80),
      });
    });

  access
    .command('request')
    .description('ask an admin for a grant')
    .argument('<server>')
    .argument('[tools...]', "the server's own tool names, or globs; by default, all")
    .option('--reason <text>', 'what it is for')
    .action(async (server: string, tools: string[], { reason }: { reason?: string }) => {
      const request = await connect().requestAccess({ server, tools: tools.length > 0 ? tools : undefined, reason });
      print(request, () => visible(`Asked for ${whatOf(request)}, as ${request.id}.`));
    });

  for (const decision of ['approve', 'deny'] as const) {
    access
      .command(decision)
      .description(`${decision} a request`)
      .argument('<id>')
      .option('--note <text>', 'the asker sees it')
      .action(async (id: string, { note }: { note?: string }) => {
        const request = await connect().decideAccess(id, { decision, note });
        const granted = `Granted ${whatOf(request)} to ${request.user ?? request.agent}. To take it back: toolgate config delete grants ${id}`;
        print(request, () => visible(decision === 'approve' ? granted : `Denied ${id}.`));
      });
  }
}
