import { log } from '@toolgate/telemetry';
import pg from 'pg';
import type { Database } from './store.ts';

export function openPostgres(url: string): Database {
  const pool = connect(url, 'public', 12);
  const jobPool = connect(url, 'bullmq', 6);
  return {
    pool,
    jobPool,
    shared: true,
    close: async () => void (await Promise.all([pool.end(), jobPool.end()])),
  };
}

function connect(url: string, schema: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
    application_name: 'toolgate',
    // Prisma's adapter sends times without a zone.
    options: `-c search_path=${schema} -c TimeZone=UTC`,
  });
  pool.on('error', (error) => log.warn({ reason: error.message }, 'lost an idle database connection'));
  // A borrowed connection's error also fails its query. Without a listener it would end the process.
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
}
