import { createHash, createPublicKey, verify as verifySignature } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeProtectedHeader } from 'jose';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { effectsServer } from './support/effects.js';
import { exportOf, verify } from './support/log.js';
import { query } from './support/postgres.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;
let auditor;

const echo = (n, client = agent) => client.call({ tool: 'mcp_fx_echo', arguments: { n } });
const renumbered = (lines) => lines.map((line, index) => line.replace(/^\{"index":\d+/, `{"index":${index}`));

beforeAll(async () => {
  toolgate = await Toolgate.start((folder) => ({
    mcpServers: { fx: effectsServer() },
    audit: { checkpoints: { every: '1s', file: join(folder, 'outside/checkpoints.txt') } },
  }));
  agent = await toolgate.as('agent', 'coder');
  auditor = await toolgate.as('auditor', 'audrey');
  await Promise.all(Array.from({ length: 20 }, (_, n) => echo(n)));
});
afterAll(() => toolgate?.remove());

test('an export covers every call that was answered before it, in order from index 0', async () => {
  const calls = await Promise.all(Array.from({ length: 30 }, (_, n) => echo(n)));
  const { lines } = await exportOf(auditor);
  const leaves = lines.slice(0, -1).map((line) => JSON.parse(line));
  expect(leaves.map(({ index }) => index)).toEqual([...leaves.keys()]);
  expect(leaves.map(({ jws }) => jws)).toEqual(expect.arrayContaining(calls.map(({ receipt }) => receipt.jws)));
  expect(await verify(toolgate, { lines })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('completeness is unproved'),
  });
});

test('a checkpoint is a C2SP signed note, under a key in the JWKS', async () => {
  const { body, headers } = await toolgate.request('GET', '/v1/log/checkpoint', { key: auditor.key });
  expect(headers.get('content-type')).toBe('text/plain; charset=utf-8');
  const [, text, origin, encoded] = /^((toolgate\/default\/[0-9a-f]{16})\n[1-9]\d*\n\S{44}\n)\n— \2 (\S+)\n$/.exec(
    body,
  );
  const [jwk] = (await auditor.getJwks()).keys;
  const signature = Buffer.from(encoded, 'base64');
  const keyId = createHash('sha256').update(`${origin}\n\x01`).update(Buffer.from(jwk.x, 'base64url')).digest();
  expect(signature.subarray(0, 4)).toEqual(keyId.subarray(0, 4));
  expect(
    verifySignature(null, Buffer.from(text), createPublicKey({ key: jwk, format: 'jwk' }), signature.subarray(4)),
  ).toBe(true);
});

describe('promise 10: history can be proved', () => {
  const faultOf = async (options) => {
    const { code, stderr } = await verify(toolgate, options);
    expect(code).toBe(1);
    return stderr;
  };

  test('an edited entry is named by its index', async () => {
    const { lines } = await exportOf(auditor);
    const [header, payload, signature] = JSON.parse(lines[9]).jws.split('.');
    const edited = Buffer.from(Buffer.from(payload, 'base64url').toString().replace('"v":1', '"v":2')).toString(
      'base64url',
    );
    const jws = [header, edited, signature].join('.');
    expect(await faultOf({ lines: lines.with(9, JSON.stringify({ index: 9, jws })) })).toContain(
      'Bad entry at index 9: its signature is not valid',
    );
  });

  test('a dropped or reordered entry shows, even when the rest are renumbered', async () => {
    const { lines } = await exportOf(auditor);
    const swapped = lines.with(7, lines[8]).with(8, lines[7]);
    expect(await faultOf({ lines: lines.toSpliced(7, 1) })).toContain('has index 8 where index 7 should be');
    expect(await faultOf({ lines: renumbered(lines.toSpliced(7, 1)) })).toContain(
      `covers ${lines.length - 1} entries, and the export has ${lines.length - 2}`,
    );
    expect(await faultOf({ lines: renumbered(swapped) })).toContain('is not the root in the checkpoint');
    expect(await faultOf({ lines: lines.slice(0, -1) })).toContain('without a checkpoint');
  });

  test('an older history shows against a checkpoint or a receipt that the auditor holds', async () => {
    const { lines: older } = await exportOf(auditor);
    const call = await echo('eyJ0.a-token-that-is.no-receipt');
    const held = { since: await auditor.getCheckpoint(), receipt: JSON.stringify(call) };
    expect(await faultOf({ lines: older, since: held.since })).toContain('entries were dropped');
    expect(await faultOf({ lines: older, receipt: held.receipt })).toContain(
      '1 of the receipts that you hold is not in the export',
    );
    await echo(1);
    expect(await verify(toolgate, held)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`The first ${older.length} are those`),
    });
  });
});

test('proofs of inclusion and consistency check out, and an agent gets only its own', async () => {
  writeFileSync(join(toolgate.folder, 'earlier'), await auditor.getCheckpoint());
  const { receipt } = await echo(0);
  const proof = await agent.proveInclusion(receipt.id);
  expect(JSON.parse((await exportOf(auditor)).lines[proof.index]).jws).toBe(receipt.jws);
  expect(await toolgate.cli(['log', 'prove', receipt.id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`at index ${proof.index} of`),
  });
  expect(await toolgate.cli(['log', 'check', 'earlier'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`the first ${proof.index} are unchanged`),
  });
  await expect((await toolgate.as('agent', 'other')).proveInclusion(receipt.id)).rejects.toMatchObject({
    code: 'not_found',
  });
  await expect(auditor.proveConsistency({ from: 1_000_000 })).rejects.toMatchObject({ code: 'invalid_request' });
});

test("each tenant has a log of its own, with its admin changes and none of a secret's value", async () => {
  await toolgate.admin.createTenant('acme');
  const admin = await toolgate.as('admin', 'ada', { tenant: 'acme' });
  await admin.putSecret('token', 'a-value-for-no-log');
  await admin.deleteSecret('token');
  const { id: keyId } = await admin.createKey({ role: 'agent', subject: 'bot' });
  await admin.revokeKey(keyId);

  const { entries } = await exportOf(admin);
  expect(entries.map(({ tenant, kind, action, by }) => [tenant, kind, action, by].join(' '))).toEqual([
    'acme admin tenant.create operator',
    'acme admin key.create operator',
    'acme admin secret.set ada',
    'acme admin secret.delete ada',
    'acme admin key.create ada',
    'acme admin key.revoke ada',
  ]);
  expect(entries[2]).toMatchObject({ via: admin.keyId, details: { name: 'token', version: 1 } });
  expect(entries[4].details).toEqual({
    keyId,
    role: 'agent',
    subject: 'bot',
    user: null,
    runId: null,
    expiresAt: null,
  });
  expect((await admin.listEntries({ limit: 2 })).items).toMatchObject([
    { index: 5, action: 'key.revoke' },
    { index: 4 },
  ]);
  expect((await verify(toolgate, { client: admin })).code).toBe(0);

  const [{ id: defaultLog }] = (await auditor.listLogs()).items;
  await expect(admin.exportLog({ log: defaultLog })).rejects.toMatchObject({ code: 'not_found' });
  await expect(admin.proveInclusion((await echo(0)).receipt.id)).rejects.toMatchObject({ code: 'not_found' });
});

test('applying the config and accepting a tool are entries', async () => {
  await toolgate.admin.bindTool('fx', { tool: 'look', class: 'shared-write' });
  const changes = (await exportOf(auditor)).entries.filter(
    ({ action }) => action === 'config.apply' || action === 'tool.bind',
  );
  expect(changes.slice(-3)).toMatchObject([
    { action: 'config.apply', via: 'config file', details: { revision: expect.any(Number) } },
    {
      action: 'tool.bind',
      via: 'config file',
      details: { server: 'fx', tools: { echo: expect.stringMatching(/^sha256:/) } },
    },
    {
      action: 'tool.bind',
      via: 'operator',
      details: { server: 'fx', tools: { look: expect.stringMatching(/^sha256:/) }, class: 'shared-write' },
    },
  ]);
});

test('the timer appends checkpoints to a file outside the store, which verify takes as it is', async () => {
  const file = join(toolgate.folder, 'outside/checkpoints.txt');
  const written = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  for (const n of [1, 2]) {
    await echo(n);
    await expect.poll(written).toContain(await auditor.getCheckpoint());
  }
  const size = (await exportOf(auditor)).entries.length;
  const asWindowsSavesIt = `\uFEFF${written().replaceAll('\n', '\r\n')}`;
  expect(await verify(toolgate, { since: asWindowsSavesIt })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`The first ${size} are those`),
  });
});

test('a checkpoint that was saved as JSON serves as well', async () => {
  const { stdout: since } = await toolgate.cli(['log', 'checkpoint', '--json']);
  const { lines } = await exportOf(auditor);
  await echo(0);
  const passes = { code: 0, stdout: expect.stringContaining(`The first ${lines.length - 1} are those`) };
  expect(await verify(toolgate, { since })).toMatchObject(passes);
  expect(await verify(toolgate, { since: lines.join('\n') })).toMatchObject(passes);
});

test('stopping the server sends out a last checkpoint', async () => {
  const config = { mcpServers: { fx: effectsServer() }, audit: { checkpoints: { every: '1d', file: 'last.txt' } } };
  await toolgate.restart({ config });
  await echo(0);
  const checkpoint = await auditor.getCheckpoint();
  await toolgate.restart();
  expect(readFileSync(join(toolgate.folder, 'last.txt'), 'utf8')).toBe(checkpoint);
});

test('after the signing key rotates, old and new receipts verify', async () => {
  const [before, oldKeys, since] = [
    await echo(0),
    JSON.stringify(await auditor.getJwks()),
    await auditor.getCheckpoint(),
  ];
  const { kid } = JSON.parse((await toolgate.cli(['rotate', 'signing-key', '--json'])).stdout);
  const after = await echo(1);

  const kids = [after, before].map(({ receipt }) => decodeProtectedHeader(receipt.jws).kid);
  expect(kids[0]).toBe(kid);
  expect((await auditor.getJwks()).keys.map((key) => key.kid)).toEqual(kids);
  expect((await exportOf(auditor)).entries.at(-2)).toMatchObject({
    action: 'signing-key.rotate',
    details: { key: { kid } },
  });
  expect((await verify(toolgate, { since, receipt: before.receipt.jws })).code).toBe(0);
  expect((await verify(toolgate, { jwks: oldKeys })).stderr).toContain(`the key "${kid}", which is not in the JWKS`);
});

// Only Postgres can be written to behind the server's back.
if (inject('store') === 'postgres') {
  test('promise 10: someone who can write the database cannot make an export without a receipt verify', async () => {
    const { receipt } = await echo(0);
    const { index } = await auditor.proveInclusion(receipt.id);
    const sql = (text) => query(toolgate.env.TOOLGATE_DATABASE_URL, text, [receipt.id]);
    await sql('DELETE FROM receipts WHERE id = $1');
    await sql('DELETE FROM leaves WHERE entry_id = $1');
    await echo(1);
    expect(await verify(toolgate)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`where index ${index} should be`),
    });
  });
}
