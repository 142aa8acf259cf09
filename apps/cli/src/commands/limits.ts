import { allPages } from '@toolgate/client';
import { Argument, type Command } from 'commander';
import { connect } from '../connect.ts';
import { print, printList, visible } from '../output.ts';

const target = (): Argument => new Argument('<kind>').choices(['agent', 'tool', 'server']);

export function addLimitCommands(program: Command): void {
  program
    .command('budgets')
    .description('show what each budget has used in its current period')
    .action(async () => {
      const client = connect();
      const uses = await allPages((page) => client.listBudgets(page));
      printList(
        uses.toSorted((a, b) => a.budget.localeCompare(b.budget) || b.used - a.used),
        'No budget has been used.',
        {
          budget: (use) => use.budget,
          of: ({ share }) =>
            Object.entries(share)
              .map(([key, value]) => `${key} ${value ?? '(none)'}`)
              .join(', ') || 'the tenant',
          used: (use) => use.used,
          limit: (use) => use.limit,
          renews: (use) => use.renewsAt,
        },
      );
    });

  program
    .command('suspend')
    .description('refuse every call of an agent, to a tool or to a server, until it is resumed')
    .addArgument(target())
    .argument('<name>')
    .option('--reason <text>', 'callers are told it')
    .action(async (kind: string, name: string, { reason }: { reason?: string }) => {
      const client = connect();
      const entry = await client.putConfig('suspensions', `${kind}:${name}`, { [kind]: name, reason });
      print(entry, () =>
        visible(
          `Suspended the ${kind} ${name}. Calls that are running go on. To lift it: toolgate resume ${kind} ${name}`,
        ),
      );
      // In an emergency, a misspelt name must not pass for done.
      if (kind === 'server' || /[*:]/.test(name)) return;
      const known =
        kind === 'tool'
          ? (await allPages((page) => client.listCatalog(page))).some((tool) => tool.name === name)
          : (await client.listReceipts({ agent: name, limit: 1 })).items.length > 0;
      if (!known)
        console.error(`Check the name: ${kind === 'tool' ? 'no tool has it' : 'no agent has made a call under it'}.`);
    });

  program
    .command('resume')
    .description('lift a suspension; `toolgate config list suspensions` shows them')
    .addArgument(target())
    .argument('<name>')
    .action(async (kind: string, name: string) => {
      await connect().deleteConfig('suspensions', `${kind}:${name}`);
      print({ [kind]: name, resumed: true }, () => visible(`Resumed the ${kind} ${name}.`));
    });
}
