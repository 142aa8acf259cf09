import type { Store } from '@toolgate/store';
import type pg from 'pg';
import { repeat } from './repeat.ts';
import type { Channel } from './signals.ts';

const CHECK_MS = 1000;

/** LISTEN and NOTIFY. The listener is a connection borrowed for good, and replaced when it fails. */
export function postgresChannel({ pool }: Store, receive: (text: string) => void): Channel {
  let listener: pg.PoolClient | undefined;
  const drop = (): void => {
    listener?.release(true);
    listener = undefined;
  };
  const listen = async (): Promise<void> => {
    listener ??= (await pool.connect()).on('notification', ({ payload }) => receive(payload ?? ''));
    // Listening again changes nothing, and shows that the connection lives.
    await listener.query('LISTEN toolgate').catch((error: unknown) => (drop(), Promise.reject(error)));
  };
  const first = listen().catch(() => undefined);
  const stop = repeat('listening for changes', CHECK_MS, () => first.then(listen));
  return {
    publish: (text) => pool.query(`SELECT pg_notify('toolgate', $1)`, [text]),
    close: () => Promise.all([first, stop()]).then(drop),
  };
}
