// Installs the locked dependencies unless they are there already, then builds what is out of date.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './programs.js';

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Toolgate needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
// When npm runs this, it has installed them itself, except for a global install from git.
const isCurrent =
  process.argv.includes('--prepare') || modified('node_modules/.package-lock.json') >= modified('package-lock.json');
const isInstalled = isCurrent && modified('node_modules/rolldown') > 0;
if (!isInstalled) {
  console.error('Installing dependencies…');
  // No dependency needs an install script.
  const args = [
    'ci',
    '--global=false',
    '--prefix=.',
    '--dry-run=false',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  run('npm', args, { shell: process.platform === 'win32' });
}
run(process.execPath, ['scripts/build.js']);
