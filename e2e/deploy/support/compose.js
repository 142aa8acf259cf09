import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { run } from './programs.js';

/** Runs deploy/make-env.sh for a file in `folder`, adds `more` to it, and gives what the script wrote. */
export async function makeEnv(folder, more = {}) {
  const file = join(folder, '.env');
  await run('deploy/make-env.sh', [file]);
  const secrets = parseEnv(readFileSync(file, 'utf8'));
  for (const [name, value] of Object.entries(more)) appendFileSync(file, `${name}=${value}\n`);
  return { file, secrets };
}

/** docker-compose.yml with the named files of deploy/ on top. Unless `env` names an engine, it has none. */
export function composeWith(envFile, overrides = [], env = {}) {
  const files = ['docker-compose.yml', ...overrides.map((name) => `deploy/compose.${name}.yml`)];
  const flags = ['--env-file', envFile, ...files.flatMap((file) => ['-f', file])];
  const apart = { DOCKER_HOST: `unix://${envFile}.no-engine`, DOCKER_CONFIG: `${envFile}.client` };
  return (...args) => run('docker-compose', [...flags, ...args], { env: { ...apart, ...env } });
}
