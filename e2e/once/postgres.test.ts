import { describe, expect, test } from 'vitest';
import { query, startPostgres } from '../support/postgres.js';
import { postgresBin } from '../support/programs.js';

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
