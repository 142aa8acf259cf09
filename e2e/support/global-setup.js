import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres } from './postgres.js';
import { startRedis } from './redis.js';
import { spawnServer } from './server-process.js';

export default async function setup(project) {
  if (project.config.provide.store === 'postgres') {
    const postgres = await startPostgres();
    project.provide('postgresUrl', postgres.url);
    const redis = project.config.provide.isSplit ? await startRedis() : undefined;
    project.provide('redisUrl', redis?.url);
    return () => Promise.all([postgres.remove(), redis?.stop()]);
  }
  // Making an embedded store takes seconds, so each test's starts as a copy of this empty one.
  const folder = mkdtempSync(join(tmpdir(), 'toolgate-template-'));
  await (await spawnServer(['--data', folder, '--port', '0'])).stop();
  project.provide('emptyStore', join(folder, 'store'));
  return () => rmSync(folder, { recursive: true, force: true });
}
