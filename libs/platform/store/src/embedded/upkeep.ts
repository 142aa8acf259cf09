import { log } from '@toolgate/telemetry';
import type pg from 'pg';

const INTERVAL_MS = 60_000;

/** Tables that have changed by a fifth, the share at which autovacuum would act. */
const CHANGED_TABLES = `
  SELECT relid::regclass::text AS name FROM pg_stat_user_tables
  WHERE n_mod_since_analyze > 50 + 0.2 * n_live_tup`;

/** PGlite has no background processes, so nothing else trims its write-ahead log or refreshes its statistics. */
export async function tidy(pool: pg.Pool): Promise<void> {
  const { rows } = await pool.query<{ name: string }>(CHANGED_TABLES);
  for (const { name } of rows) await pool.query(`VACUUM (ANALYZE) ${name}`);
  await pool.query('CHECKPOINT');
}

export function startUpkeep(pool: pg.Pool): () => void {
  const timer = setInterval(
    () => tidy(pool).catch((error: unknown) => log.warn({ err: error }, 'store upkeep failed')),
    INTERVAL_MS,
  );
  return () => clearInterval(timer);
}
