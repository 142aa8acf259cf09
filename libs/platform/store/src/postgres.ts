import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '@toolgate/telemetry';
import pg from 'pg';
import type { Database } from './store.ts';

/** A borrowed connection that is silent for this long is cut, at both ends: a failover may leave it open for ever. */
const SILENCE_MS = 60_000;
const STARTING_UP = '57P03';

export function openPostgres(url: string): Database {
  const pool = connect(url, 'public', 12);
  pool.on('acquire', (client) => limitSilence(client, SILENCE_MS));
  pool.on('release', (_error, client) => limitSilence(client, 0));
  const jobPool = connect(url, 'bullmq', 6);
  return {
    pool,
    jobPool,
    shared: true,
    close: async () => void (await Promise.all([pool.end(), jobPool.end()])),
  };
}

/** Waits while the server cannot be reached or is starting. Any other fault is for `openStore` to report. */
export async function untilPostgresAnswers(url: string): Promise<void> {
  for (let tries = 0; ; tries++) {
    const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 }).on('error', () => {});
    const error = await client.connect().then(
      () => client.end(),
      (cause: NodeJS.ErrnoException) => cause,
    );
    if (!error || (error instanceof pg.DatabaseError && error.code !== STARTING_UP)) return;
    if (tries % 30 === 0) log.warn({ reason: error.message || error.code }, 'waiting for Postgres');
    await sleep(1000);
  }
}

/** With 0, it may be silent for any time. The embedded store's connection is no socket, and has no limit. */
export function limitSilence(client: pg.ClientBase, ms: number): void {
  const { stream } = (client as pg.Client).connection;
  if (stream instanceof Socket) stream.setTimeout(ms);
}

function connect(url: string, schema: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    connectionTimeoutMillis: 10_000,
    idle_in_transaction_session_timeout: SILENCE_MS,
    application_name: 'toolgate',
    // Prisma's adapter sends times without a zone.
    options: `-c search_path=${schema} -c TimeZone=UTC`,
  });
  pool.on('error', (error) => log.warn({ reason: error.message }, 'lost an idle database connection'));
  pool.on('connect', (client) => {
    // A borrowed connection's error also fails its query. Without a listener it would end the process.
    client.on('error', () => {});
    const { stream } = (client as unknown as pg.Client).connection;
    stream.on('timeout', () => stream.destroy(new Error('The database did not answer.')));
  });
  return pool;
}
