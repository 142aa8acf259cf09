import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';

/** `nobody`, which a sandbox runs as when Toolgate is root. */
export const UNPRIVILEGED_ID = 65_534;
export const isRoot = process.getuid?.() === 0;

const GIB = 1024 ** 3;
const ENVIRONMENT = {
  PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  HOME: '/workspace',
  LANG: 'C.UTF-8',
};
/** Per process. An address-space limit would crash Node, and a total for memory needs cgroups. */
const PROCESS_LIMITS = ['--nproc=256', `--data=${2 * GIB}`, `--fsize=${GIB}`, '--nofile=4096', '--core=0'];
const TMP_BYTES = GIB / 2;

export interface SandboxPlan {
  /** The host folder to appear at /workspace. */
  workspace: string;
  /** Toolgate's own data, hidden even when it lies under /usr. */
  dataFolder: string;
  script: string;
}

/** The host's programs, read-only, and of /etc only what they need in order to start. */
function systemMounts(dataFolder: string): string[] {
  const roots = ['/bin', '/sbin', '/lib', '/lib32', '/lib64']
    .filter((path) => existsSync(path))
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    );
  const etc = ['/etc/alternatives', '/etc/ld.so.cache'].flatMap((path) => ['--ro-bind-try', path, path]);
  const data = realpathSync(dataFolder);
  const hidden = data.startsWith('/usr/') ? [...scratch(data), '--remount-ro', data] : [];
  return ['--ro-bind', '/usr', '/usr', ...roots, ...etc, ...hidden];
}

function scratch(path: string): string[] {
  return ['--size', String(TMP_BYTES), '--tmpfs', path];
}

/** The command line that runs a script with no network, no capabilities and nothing of the host but its programs. */
export function bubblewrapCommand({ workspace, dataFolder, script }: SandboxPlan): string[] {
  const sandbox = (source: string): string[] =>
    [
      ['bwrap', '--unshare-all', '--unshare-user', '--disable-userns', '--die-with-parent'],
      ['--hostname', 'sandbox', '--clearenv'],
      Object.entries(ENVIRONMENT).flatMap(([name, value]) => ['--setenv', name, value]),
      systemMounts(dataFolder),
      ['--proc', '/proc', '--dev', '/dev', ...scratch('/dev/shm'), '--remount-ro', '/dev', ...scratch('/tmp')],
      ['--bind', source, '/workspace', '--chdir', '/workspace', '--remount-ro', '/'],
      // Not --new-session: that takes the namespace's first process out of the group that gets killed, a moment
      // before --die-with-parent covers it.
      ['setsid', 'prlimit', ...PROCESS_LIMITS, 'bash', '-c', script],
    ].flat();
  if (!isRoot) return sandbox(workspace);

  // Started by root, bubblewrap's user would be the host's root. So the workspace is first mounted, privately, where
  // `nobody` can reach it. Each step replaces the one before: bubblewrap must be the gateway's own child to die with it.
  return [
    ['unshare', '--mount', 'sh', '-c', 'mount -n --bind "$0" /mnt && exec "$@"', workspace],
    ['setpriv', `--reuid=${UNPRIVILEGED_ID}`, `--regid=${UNPRIVILEGED_ID}`, '--clear-groups'],
    sandbox('/mnt'),
  ].flat();
}
