import { hash, randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SetupError } from '@toolgate/contracts';
import { builtFile } from '@toolgate/host';
import type pg from 'pg';
import { limitSilence } from './postgres.ts';

/** Prisma's own bookkeeping table, so that its tools agree on what has been applied. */
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export function shippedMigrations(): string[] {
  return readdirSync(builtFile('migrations/'))
    .filter((name) => /^\d{14}_/.test(name))
    .toSorted();
}

export async function appliedMigrations(client: pg.ClientBase): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>(
    'SELECT migration_name AS name FROM _prisma_migrations ORDER BY 1',
  );
  return rows.map((row) => row.name);
}

/** Runs `work` in a transaction on one connection, for however long it takes. */
export async function inTransaction<Result>(
  pool: pg.Pool,
  mode: string,
  work: (client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    limitSilence(client, 0);
    await client.query(`BEGIN ${mode}; SET LOCAL idle_in_transaction_session_timeout = 0`);
    const result = await work(client);
    await client.query('COMMIT');
    return result;
  } finally {
    // Discarding the connection rolls back whatever a failure left open.
    client.release(true);
  }
}

/** Applies those of `wanted` that the database lacks, within the caller's transaction and under a lock. */
export async function applyMigrations(client: pg.ClientBase, wanted: string[]): Promise<void> {
  await client.query(`SELECT pg_advisory_xact_lock(hashtextextended('toolgate migrations', 0))`);
  await client.query(CREATE_HISTORY);
  const applied = await appliedMigrations(client);
  const shipped = shippedMigrations();
  const unknown = [...applied, ...wanted].find((name) => !shipped.includes(name));
  if (unknown)
    throw new SetupError(`This data has migration ${unknown}, which this version of Toolgate lacks. Upgrade Toolgate.`);
  for (const name of wanted.filter((candidate) => !applied.includes(candidate))) {
    const sql = await readFile(builtFile(`migrations/${name}/migration.sql`), 'utf8');
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), hash('sha256', sql), name],
    );
  }
}
