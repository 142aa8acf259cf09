import type { LoginOption, Principal } from '@toolgate/client';
import type { Command } from 'commander';
import { connect, gateway } from '../connect.ts';
import { print, visible } from '../output.ts';

interface LoginFlags {
  issuer?: string;
  device?: boolean;
  browser: boolean;
}

function describe({ subject, user, role, otherRoles = [], tenant, issuer, groups = [], runId }: Principal): string {
  const parts = [
    `${subject}${user === null ? '' : ` for ${user}`}: ${[role, ...otherRoles].join(' and ')} in tenant ${tenant}`,
    issuer && `through ${issuer}`,
    groups.length > 0 && `in ${groups.join(', ')}`,
    runId && `pinned to run ${runId}`,
  ];
  return visible(parts.filter(Boolean).join(', '));
}

function choose(options: LoginOption[], name: string | undefined): LoginOption {
  const [chosen, other] = options.filter((option) => (name ?? option.name) === option.name);
  if (chosen && !other) return chosen;
  if (options.length === 0)
    throw new Error('This gateway has no issuer with a login. Ask an admin for a key, and set TOOLGATE_KEY.');
  throw new Error(`Choose an issuer with --issuer: ${options.map((option) => option.name).join(', ')}.`);
}

export function addLoginCommands(program: Command): void {
  program
    .command('login')
    .description("sign in to the gateway at TOOLGATE_URL through the company's issuer")
    .option('--issuer <name>', 'if the gateway has several')
    .option('--device', 'enter a code in a browser on any machine')
    .option('--no-browser', 'only print the address')
    .action(async ({ issuer, device, browser }: LoginFlags) => {
      const option = choose((await connect({ key: 'none' }).listLoginOptions()).items, issuer);
      const { reasonOf, signInWithBrowser, signInWithDevice } = await import('../login/flows.ts');
      const login = await (device ? signInWithDevice(option) : signInWithBrowser(option, browser)).catch(
        (error: unknown) => {
          throw new Error(`Signing in at ${option.url} failed: ${reasonOf(error)}`, { cause: error });
        },
      );
      // Only a token that the gateway takes is kept.
      const principal = await connect({ key: login.accessToken }).whoAmI();
      gateway().login.write(login);
      print(principal, () => `Signed in as ${describe(principal)}.`);
      const shadowing = ['TOOLGATE_KEY', 'TOOLGATE_ADMIN_KEY'].find((name) => process.env[name]);
      if (shadowing) console.error(`Commands use ${shadowing} while it is set. Unset it to act as yourself.`);
    });

  program
    .command('logout')
    .description('forget the sign-in, and ask its issuer to end it')
    .action(async () => {
      const file = gateway().login;
      const login = file.read();
      file.remove();
      print({ signedOut: login !== undefined }, () => (login ? 'Signed out.' : 'You were not signed in.'));
      if (!login) return;
      const { reasonOf, revoke } = await import('../login/flows.ts');
      await revoke(login).catch((error: unknown) =>
        console.error(visible(`The issuer could not be told: ${reasonOf(error)}`)),
      );
    });

  program
    .command('whoami')
    .description('show who the commands act as')
    .action(async () => {
      const principal = await connect().whoAmI();
      print(principal, () => describe(principal));
    });
}
