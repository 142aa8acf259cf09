import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import { allPages } from '@toolgate/client';
import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print, printList } from '../output.ts';
import { ask, canAsk } from '../prompt.ts';

export function addSecretCommands(program: Command): void {
  const secrets = program.command('secrets').description('set, list and delete secrets');

  secrets
    .command('list', { isDefault: true })
    .description('list names and versions')
    .action(async () => {
      const client = connect();
      printList(await allPages((page) => client.listSecrets(page)), 'No secrets.', {
        name: (secret) => secret.name,
        version: (secret) => secret.version,
        updated: (secret) => secret.updatedAt,
      });
    });

  secrets
    .command('set')
    .description('set a secret from a prompt or standard input, which keeps it out of the shell history')
    .argument('<name>')
    .action(async (name: string) => {
      const client = connect();
      // `echo` and editors add a final newline, which is no part of the value.
      const value = canAsk
        ? await ask(`Value of ${name}: `, { hidden: true })
        : (await textOnStdin()).replace(/\r?\n$/, '');
      const secret = await client.putSecret(name, value);
      print(secret, () => `Set ${secret.name}, version ${secret.version}.`);
    });

  secrets
    .command('delete')
    .description('delete a secret; the servers that need it stop')
    .argument('<name>')
    .action(async (name: string) => {
      await connect().deleteSecret(name);
      print({ name, deleted: true }, () => `Deleted ${name}.`);
    });
}

/** A secret cannot be read back, so damage to it would go unseen. */
async function textOnStdin(): Promise<string> {
  const bytes = await buffer(process.stdin);
  if (!isUtf8(bytes))
    throw new Error('The value is not UTF-8 text, so it was not set. Save it as UTF-8, or encode it as base64.');
  return new TextDecoder().decode(bytes);
}
