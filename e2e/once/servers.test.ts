import { describe, expect, test } from 'vitest';
import { query, startPostgres } from '../support/postgres.js';
import { hasRedis, postgresBin } from '../support/programs.js';
import { startRedis } from '../support/redis.js';

// Without Postgres its test projects do not exist, so this is what names the gap.
describe.skipIf(!postgresBin)('the end-to-end suite on Postgres', () => {
  test('runs against a server that syncs its commits', async () => {
    const postgres = await startPostgres();
    try {
      expect(
        await query(
          postgres.url,
          `SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit`,
        ),
      ).toEqual([{ fsync: 'on', commit: 'on' }]);
    } finally {
      await postgres.remove();
    }
  });
});

describe.skipIf(!postgresBin || !hasRedis)('the suites on the split set-up', () => {
  test('run against a Redis server that keeps nothing', async () => {
    const redis = await startRedis();
    try {
      await redis.command('SET', 'key', 'value');
      await redis.stop();
      await redis.start();
      expect(await redis.command('GET', 'key')).toBeNull();
    } finally {
      await redis.stop();
    }
  });
});
