// `npm run bench:audit`: what an auditor does, with a long history and with a tenth of it, in one run.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { runBenchmark, stopped } from './harness.js';
import { makeHistories } from './history.js';
import { quantile } from './load.js';
import { readAuditOptions } from './options.js';
import { markdownTable, twoPlaces, whole } from './report.js';
import { ADMIN_KEY, cleanEnvironment, cli, query } from './test-support.js';

const REPEATS = 101;
const PAGE = 100;
const { receipts, dir } = readAuditOptions();

/** Each takes a history and the number of the repeat. Each checks that its answer is a full one. */
function questions() {
  const page = (filtersOf) => async (history) => {
    const { items } = await history.admin.listReceipts({ limit: PAGE, ...filtersOf(history) });
    if (items.length !== PAGE) throw new Error(`A page had ${items.length} receipts`);
  };
  return {
    'Page, no filter': page(() => ({})),
    'Page, a common agent': page(() => ({ agent: 'agent-7' })),
    'Page, a rare agent': page(() => ({ agent: 'rare' })),
    'Page, a rare user': page(() => ({ user: 'sam' })),
    'Page, a rare tool': page(() => ({ tool: 'mcp_gated_echo' })),
    'Page, a rare status': page(() => ({ status: 'denied' })),
    'Page, a rare class': page(() => ({ class: 'spend' })),
    'Page, a rare environment': page(() => ({ environment: 'staging' })),
    'Page, an approver': page(() => ({ approvedBy: 'operator' })),
    'Page, an agent halfway back': page(({ halfway }) => ({ agent: 'agent-7', to: halfway })),
    'Inclusion proof': async ({ admin, sample }, repeat) => {
      const { hashes, size } = await admin.proveInclusion(sample[repeat].id);
      if (hashes.length === 0 || hashes.length > Math.ceil(Math.log2(size)))
        throw new Error(`A proof had ${hashes.length} hashes`);
    },
  };
}

async function withSample(history) {
  const sample = await query(history.databaseUrl, 'SELECT id, ended_at FROM receipts ORDER BY random() LIMIT $1', [
    REPEATS,
  ]);
  return {
    ...history,
    sample,
    halfway: new Date(
      quantile(
        sample.map((row) => row.ended_at.getTime()),
        0.5,
      ),
    ).toISOString(),
  };
}

/** The two histories take turns, so that whatever else the machine does falls on both. */
async function medianTimes(histories, ask) {
  const times = histories.map(() => []);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [at, history] of histories.entries()) {
      stopped.throwIfAborted();
      const startedAt = performance.now();
      await ask(history, repeat);
      times[at].push(performance.now() - startedAt);
    }
  }
  return times.map((all) => quantile(all, 0.5));
}

async function residentMegabytes(pid) {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)]).catch(() => ({ stdout: '0' }));
  return Number(stdout) / 1024;
}

/** Runs a command, with its progress shown, and samples its memory and the server's. */
async function measureCommand(history, args) {
  const env = cleanEnvironment({ TOOLGATE_URL: history.url, TOOLGATE_KEY: ADMIN_KEY });
  const startedAt = performance.now();
  const child = spawn(process.execPath, [cli, ...args], { env, stdio: ['ignore', process.stderr, 'inherit'] });
  const exited = once(child, 'exit').then(([code]) => ({ code, seconds: (performance.now() - startedAt) / 1000 }));
  const peaks = { command: 0, server: 0 };
  let exit;
  while (!(exit = await Promise.race([exited, sleep(200)]))) {
    if (stopped.aborted) child.kill();
    peaks.command = Math.max(peaks.command, await residentMegabytes(child.pid));
    peaks.server = Math.max(peaks.server, await residentMegabytes(history.pid));
  }
  if (exit.code !== 0) throw new Error(`toolgate ${args[0]} failed`);
  return { ...peaks, seconds: exit.seconds };
}

async function exportAndVerify(history, folder) {
  const [file, jwks] = [join(folder, 'export.ndjson'), join(folder, 'jwks.json')];
  writeFileSync(jwks, JSON.stringify(await history.admin.getJwks()));
  const exported = await measureCommand(history, ['log', 'export', file]);
  const verified = await measureCommand(history, ['verify', file, '--jwks', jwks]);
  return {
    'Export, MB': statSync(file).size / 2 ** 20,
    'Export, seconds': exported.seconds,
    "Export, the server's peak MB": exported.server,
    "Export, the command's peak MB": exported.command,
    'Verify, seconds': verified.seconds,
    'Verify, peak MB': verified.command,
  };
}

await runBenchmark(dir, async (setting) => {
  const histories = await Promise.all((await makeHistories(receipts, setting)).map(withSample));
  const rows = [];
  const addRow = (name, [short, long], format) =>
    rows.push([name, format(short), format(long), twoPlaces(long / short)]);
  for (const [name, ask] of Object.entries(questions()))
    addRow(`${name}, ms`, await medianTimes(histories, ask), twoPlaces);
  const streamed = [
    await exportAndVerify(histories[0], setting.folder),
    await exportAndVerify(histories[1], setting.folder),
  ];
  for (const name of Object.keys(streamed[0]))
    addRow(
      name,
      streamed.map((figures) => figures[name]),
      whole,
    );

  console.log(`Times in ms are medians of ${REPEATS}. A page has ${PAGE} receipts.\n`);
  console.log(
    markdownTable(['Measure', ...histories.map((history) => `${whole(history.receipts)} receipts`), 'Ratio'], rows),
  );
});
