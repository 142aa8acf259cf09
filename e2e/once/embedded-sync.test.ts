import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../support/server-process.js';
import { scratchFolder, Toolgate } from '../support/toolgate.js';

// PGlite never syncs as shipped, and is made to through an internal API. This notices if an upgrade undoes that.
test('the embedded store syncs each commit before its answer, off the main thread, and concurrent calls share syncs', async () => {
  const folder = scratchFolder();
  const SYNC_LOG = join(folder, 'syncs');
  const toolgate = await Toolgate.start(
    {},
    { SYNC_LOG, NODE_OPTIONS: `--require ${JSON.stringify(join(root, 'e2e/fixtures/count-syncs.cjs'))}` },
  );
  onTestFinished(() => toolgate.remove().then(() => rmSync(folder, { recursive: true })));
  const agent = await toolgate.as('agent', 'coder');
  const call = () => agent.call({ tool: 'session_status' });
  const syncsDuring = async (work) => {
    const before = readFileSync(SYNC_LOG, 'utf8').length;
    await work();
    return readFileSync(SYNC_LOG, 'utf8').slice(before);
  };

  for (let count = 0; count < 30; count++) expect(await syncsDuring(call)).toMatch(/^W+$/);
  expect((await syncsDuring(() => Promise.all(Array.from({ length: 300 }, call)))).length).toBeLessThan(300);
});
