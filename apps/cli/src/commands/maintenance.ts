import type { Command } from 'commander';
import { connect } from '../connect.ts';
import { print } from '../output.ts';
import { globals } from '../program.ts';

/** Loaded only when needed, so that the other commands start quickly. */
const offline = (): Promise<typeof import('../serve/offline.ts')> => import('../serve/offline.ts');

export function addMaintenanceCommands(program: Command): void {
  program
    .command('backup')
    .description('write the store to a file, whether or not the server is running')
    .argument('<file>')
    .action(async (file: string) => {
      await (await offline()).backUpTo(file, globals().data);
      print(
        { file },
        () => `Wrote ${file}. Restoring it takes the master key, which it does not hold: keep that too, and apart.`,
      );
    });

  program
    .command('restore')
    .description('load a backup into a new data folder or, with TOOLGATE_DATABASE_URL, an empty Postgres database')
    .argument('<file>')
    .action(async (file: string) => {
      const restored = await (await offline()).restoreFrom(file, globals().data);
      print(restored, () =>
        [
          `Restored the store as it was at ${restored.backedUpAt}. Each tenant has a new log, which cites its old one.`,
          `Calls that were open then, now uncertain: ${restored.endedCalls}. \`toolgate resolve\` lists them.`,
          'Keys revoked since then work again, so revoke them anew.',
        ].join('\n'),
      );
    });

  const rotate = program.command('rotate').description('replace the signing key or the master key');

  rotate
    .command('signing-key')
    .description('sign with a new key from now on; old receipts still verify')
    .action(async () => {
      const key = await connect().rotateSigningKey();
      print(key, () => `Now signing with ${key.kid}. Auditors need the JWKS again: \`toolgate log jwks\`.`);
    });

  rotate
    .command('master-key')
    .description('with every server stopped, change to TOOLGATE_NEW_MASTER_KEY, or make a new key file')
    .action(async () => {
      const { retiredKeyFile } = await (await offline()).changeMasterKey(globals().data);
      print({ rotated: true, retiredKeyFile }, () =>
        retiredKeyFile === null
          ? 'Rotated. Start with TOOLGATE_MASTER_KEY set to the new key. Earlier backups still need the old one.'
          : `Rotated. Earlier backups need the old key, which is now in ${retiredKeyFile}. Move it out of the data folder.`,
      );
    });
}
