import { allPages, type IssuedKey, type Key, type NewKey } from '@toolgate/client';
import { Role } from '@toolgate/contracts';
import { type Command, Option } from 'commander';
import { connect } from '../connect.ts';
import { print, printList, visible } from '../output.ts';

function stateOf({ revokedAt, expiresAt }: Key): string {
  if (revokedAt !== null) return 'revoked';
  if (expiresAt === null) return 'active';
  return Date.parse(expiresAt) > Date.now() ? `until ${expiresAt}` : 'expired';
}

function show(issued: IssuedKey): void {
  console.error(visible(`Issued ${issued.id} to ${issued.subject} (${issued.role}). It cannot be shown again.`));
  print(issued, () => issued.key);
}

export function addKeyCommands(program: Command): void {
  const keys = program.command('keys').description('issue, list, rotate and revoke keys');

  keys
    .command('list', { isDefault: true })
    .description('list the keys that work')
    .option('--all', 'revoked and expired ones too')
    .action(async ({ all }: { all?: boolean }) => {
      const client = connect();
      const listed = (await allPages((page) => client.listKeys(page))).filter(
        (key) => all || !['revoked', 'expired'].includes(stateOf(key)),
      );
      printList(listed, 'No keys.', {
        id: (key) => key.id,
        role: (key) => key.role,
        subject: (key) => key.subject,
        user: (key) => key.user,
        run: (key) => key.runId,
        state: stateOf,
      });
    });

  keys
    .command('create')
    .description('issue a key, and print it this once')
    .addOption(new Option('--role <role>').choices(Role.options).makeOptionMandatory())
    .requiredOption('--subject <name>', "the agent's name, or the person who holds the key")
    .option('--user <name>', 'the user that the agent acts for')
    .option('--expires-in <duration>', 'such as 8h or 90d')
    .option('--run <id>', "pin an agent's key to this run")
    .action(async ({ run, ...request }: NewKey & { run?: string }) =>
      show(await connect().createKey({ ...request, runId: run })),
    );

  keys
    .command('rotate')
    .description('issue a key like this one, which ends after the overlap')
    .argument('<id>')
    .option('--overlap <duration>', 'how long the old key goes on working', '1h')
    .action(async (id: string, rotation: { overlap: string }) => show(await connect().rotateKey(id, rotation)));

  keys
    .command('revoke')
    .description('revoke a key')
    .argument('<id>')
    .action(async (id: string) => {
      await connect().revokeKey(id);
      print({ id, revoked: true }, () => `Revoked ${id}.`);
    });
}
