import { hash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { SetupError } from '@toolgate/contracts';
import { builtFile } from '@toolgate/host';
import { runMigrations } from 'bullmq';
import type pg from 'pg';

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

/** Applies what is missing of prisma/migrations in one transaction, then BullMQ's own. */
export async function migrate(pool: pg.Pool): Promise<void> {
  const folder = builtFile('migrations/');
  const shipped = (await readdir(folder)).filter((name) => /^\d{14}_/.test(name)).toSorted();
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    await client.query(`SELECT pg_advisory_xact_lock(hashtextextended('toolgate migrations', 0))`);
    await client.query(CREATE_HISTORY);
    const history = await client.query<{ name: string }>('SELECT migration_name AS name FROM _prisma_migrations');
    const applied = history.rows.map((row) => row.name);
    const unknown = applied.find((name) => !shipped.includes(name));
    if (unknown) {
      throw new SetupError(
        `The database has migration ${unknown}, which this version lacks. Upgrade Toolgate, or use another database.`,
      );
    }
    for (const name of shipped.filter((candidate) => !applied.includes(candidate))) {
      const sql = await readFile(new URL(`${name}/migration.sql`, folder), 'utf8');
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), hash('sha256', sql), name],
      );
    }
    await client.query('COMMIT');
    await runMigrations(client);
  } finally {
    // Discarding the connection rolls back whatever a failure left open.
    client.release(true);
  }
}
