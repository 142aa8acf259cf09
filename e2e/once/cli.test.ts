import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effectsServer } from '../support/effects.js';
import { Toolgate } from '../support/toolgate.js';

let toolgate;
let agent;

beforeAll(async () => {
  const tools = { echo: { class: 'read' }, send: { class: 'external' } };
  toolgate = await Toolgate.start({
    mcpServers: { fx: effectsServer({ tools }), broken: { command: 'no-such-program' } },
  });
  agent = await toolgate.as('agent', 'coder', { user: 'sam' });
});
afterAll(() => toolgate?.remove());

/** Runs a command that must succeed, and gives its stdout. */
async function stdoutOf(args, options) {
  const { code, stdout, stderr } = await toolgate.cli(args, options);
  if (code !== 0) throw new Error(`toolgate ${args.join(' ')} exited with ${code}: ${stderr}`);
  return stdout;
}
const json = async (args, options) => JSON.parse(await stdoutOf([...args, '--json'], options));

/** A table's rows, as objects keyed by its headings. */
async function rows(args, options) {
  const lines = (await stdoutOf(args, options)).trim().split('\n');
  const [headings, ...cells] = lines.map((line) => line.split(/ {2,}/));
  return cells.map((row) => Object.fromEntries(headings.map((heading, index) => [heading, row[index]])));
}

const row = (fields) => expect.objectContaining(fields);
const failure = (message) => ({ code: 1, stderr: expect.stringContaining(message) });
const withKey = (key) => ({ env: { TOOLGATE_KEY: key } });
const hold = (args) => agent.call({ tool: 'mcp_fx_send', arguments: args });

describe('tools', () => {
  test("lists an agent's tools, by its key or its name, and the catalog for an admin", async () => {
    expect(await json(['tools'], withKey(agent.key))).toEqual(await agent.listTools());
    expect(await json(['tools'])).toEqual(await toolgate.admin.listCatalog());
    const listed = await rows(['tools', '--agent', 'coder']);
    expect(listed.map(({ NAME }) => NAME)).toEqual(['mcp_fx_echo', 'mcp_fx_send', 'session_status']);
    expect(listed[1]).toMatchObject({ CLASS: 'external', DESCRIPTION: 'The send tool' });
  });
});

describe('call', () => {
  test('prints the result on stdout and the receipt on stderr, and revokes the key that it minted', async () => {
    const { code, stdout, stderr } = await toolgate.cli(['call', 'mcp_fx_echo', '{"a":"%s"}', '--agent', 'minted']);
    expect([code, stdout]).toEqual([0, '{"a":"%s"}\n']);
    const receipt = await toolgate.admin.getReceipt(/^succeeded\nreceipt (\S+)\n$/.exec(stderr)[1]);
    const key = (await toolgate.admin.listKeys()).items.find(({ id }) => id === receipt.keyId);
    expect(key).toMatchObject({ subject: 'minted', revokedAt: expect.any(String) });
  });

  test('takes arguments from standard input, a user, a run and an idempotency key', async () => {
    const args = [
      'call',
      'mcp_fx_echo',
      '-',
      '--agent',
      'coder',
      '--user',
      'ann',
      '--run',
      'r1',
      '--idempotency-key',
      'k',
    ];
    const call = await json(args, { input: '{"n":1}' });
    expect(call.request).toMatchObject({ agent: 'coder', user: 'ann', runId: 'r1', arguments: { n: 1 } });
    expect((await json(args, { input: '{"n":1}' })).id).toBe(call.id);
  });

  test('exits 1 when the tool fails, with what it said', async () => {
    const reply = { result: { isError: true, content: [{ type: 'text', text: 'Out of paper' }] } };
    expect(await toolgate.cli(['call', 'mcp_fx_echo', JSON.stringify({ reply })], withKey(agent.key))).toEqual({
      ...failure('failed (tool_error)'),
      stdout: 'Out of paper\n',
    });
  });

  test('exits 1 on a refusal, which --json gives as the problem', async () => {
    const refused = await toolgate.cli(['call', 'no_such_tool', '--json'], withKey(agent.key));
    expect(refused).toMatchObject(failure('tool_not_permitted'));
    expect(JSON.parse(refused.stdout)).toMatchObject({ code: 'tool_not_permitted', call: { status: 'denied' } });
  });

  test.for([
    [['{path: 1}', '--agent', 'coder'], 'must be a JSON object'],
    [['{"id": 9007199254740993}', '--agent', 'coder'], 'Send it as a string'],
    [['{}', '--user', 'sam'], '--user goes with --agent'],
    [['{}'], 'adding --agent NAME'],
  ])('explains what is wrong with %j', async ([args, message]) => {
    expect(await toolgate.cli(['call', 'mcp_fx_echo', ...args])).toEqual({ ...failure(message), stdout: '' });
  });

  test.each([
    ['{"to":"a","to":"b"}', 'appears twice'],
    ['{"id":9007199254740993}', 'Send it as a string'],
    [Buffer.from('{"to":"é"}', 'latin1'), 'UTF-8'],
    ['', 'empty'],
  ])('refuses arguments that it could only send changed: %s', async (input, cause) => {
    expect(await toolgate.cli(['call', 'mcp_fx_echo', '-'], { input, ...withKey(agent.key) })).toMatchObject(
      failure(cause),
    );
  });

  test('waits for an approval, and says how to give it', async () => {
    const calling = toolgate.cli(['call', 'mcp_fx_send', '{"waited":true}', '--agent', 'coder']);
    const pending = async () => (await toolgate.admin.listApprovals({ status: 'pending' })).items;
    await expect.poll(pending).toHaveLength(1);
    const [{ id, requestHash }] = await pending();
    await toolgate.admin.decide(id, { decision: 'approve', requestHash });
    expect(await calling).toEqual({
      code: 0,
      stdout: '{"waited":true}\n',
      stderr: expect.stringContaining(`toolgate approve ${id}`),
    });
  });

  test('with --no-wait, leaves a held call that still runs when approved', async () => {
    const held = await json(['call', 'mcp_fx_send', '{"later":true}', '--agent', 'coder', '--no-wait']);
    expect(held.status).toBe('awaiting_approval');
    await toolgate.decide(held);
    await expect.poll(() => toolgate.effects()).toContainEqual({ later: true });
  });
});

describe('approvals, approve and deny', () => {
  test('approve shows the exact request first, with invisible characters escaped', async () => {
    const args = { to: 'ann\u202e\u200b\u001b[2K\u009b\r\u{e0041}', 'key\u00ad': 'Zoë', long: 'x'.repeat(5000) };
    const held = await hold(args);
    const listed = await rows(['approvals']);
    expect(listed).toEqual([row({ ID: held.approval.id, CALLER: 'coder for sam', TOOL: 'mcp_fx_send' })]);

    const shown = await stdoutOf(['approve', held.approval.id]);
    expect(shown + listed[0].ARGUMENTS).toMatch(/^[ -~\në…]+$/);
    const [, facts, shownArguments, outcome] = /^(.*)\nArguments\n(.*)\n\n(.*)\n$/s.exec(shown);
    expect(facts).toContain(held.requestHash);
    expect(JSON.parse(shownArguments)).toEqual(args);
    expect(outcome).toBe(`Approved ${held.id}.`);
    expect((await agent.ended(held)).status).toBe('succeeded');
    expect(await toolgate.cli(['deny', held.approval.id])).toMatchObject(failure('already_decided'));
  });

  test('deny passes its note to the agent, and nothing runs', async () => {
    const held = await hold({ denied: true });
    expect(await json(['deny', held.approval.id, '--note', 'Not today'])).toMatchObject({ status: 'denied' });
    expect(await agent.ended(held)).toMatchObject({
      status: 'denied',
      error: { message: expect.stringContaining('Not today') },
    });
    expect(toolgate.effects()).not.toContainEqual({ denied: true });
    expect((await json(['approvals', '--status', 'denied'])).items).toEqual([row({ id: held.approval.id })]);
  });

  test('without an id or a terminal, approve takes --yes and exactly one pending call', async () => {
    expect(await toolgate.cli(['approve', '--yes'])).toMatchObject(failure('No call awaits approval'));
    const [first, second] = [await hold({ n: 1 }), await hold({ n: 2 })];
    expect(await toolgate.cli(['approve', '--yes'])).toMatchObject(failure('Several calls'));
    await toolgate.decide(second, 'deny');
    expect(await toolgate.cli(['approve'], { input: 'y\n' })).toMatchObject(failure(`approve ${first.approval.id}`));
    expect(await toolgate.cli(['approve', first.approval.id], withKey(agent.key))).toMatchObject(failure('forbidden'));
    expect((await agent.getCall(first.id)).status).toBe('awaiting_approval');
    expect(await json(['approve', '--yes'])).toMatchObject({ callId: first.id, status: 'approved' });
  });
});

describe('receipts', () => {
  test('lists newest first, filters, pages, and shows one', async () => {
    const reader = await toolgate.as('agent', 'reader');
    const older = await reader.call({ tool: 'mcp_fx_echo' });
    await expect(reader.call({ tool: 'no_such_tool' })).rejects.toThrow(/not one of your tools/);
    expect(await rows(['receipts', '--agent', 'reader'])).toEqual([
      row({ TOOL: 'no_such_tool', STATUS: 'denied (tool_not_permitted)' }),
      row({ ID: older.receipt.id, CALLER: 'reader', CLASS: 'read', STATUS: 'succeeded' }),
    ]);
    const { nextCursor } = await json(['receipts', '--agent', 'reader', '--limit', '1']);
    for (const command of [['receipts'], ['calls'], ['log', 'entries']])
      expect((await toolgate.cli([...command, '--limit', '1'])).stderr).toMatch(/^There are more: add --cursor \S+\n$/);
    const { items } = await json(['receipts', '--agent', 'reader', '--cursor', nextCursor]);
    expect(items).toEqual([row({ jws: older.receipt.jws })]);
    expect(await json(['receipts', older.receipt.id])).toEqual(items[0]);
  });
});

describe('servers', () => {
  test('lists each with its status, and shows why one is down', async () => {
    expect(await rows(['servers'])).toEqual(
      expect.arrayContaining([
        row({ NAME: 'fx', TRANSPORT: 'stdio', STATUS: 'up', BOUND: '2', WAITING: '3' }),
        row({ NAME: 'broken', ERROR: expect.stringContaining('no-such-program') }),
      ]),
    );
    expect(await stdoutOf(['servers', 'show', 'broken'])).toMatch(/^Error +.*no-such-program/m);
    expect(await toolgate.cli(['servers', 'show', 'nope'])).toMatchObject(failure('no server "nope"'));
  });

  test('bind makes a waiting tool callable', async () => {
    await expect(agent.call({ tool: 'mcp_fx_look' })).rejects.toThrow(/not one of your tools/);
    expect(await stdoutOf(['servers', 'bind', 'fx', 'look', '--class', 'read'])).toContain('mcp_fx_look');
    expect((await agent.call({ tool: 'mcp_fx_look' })).status).toBe('succeeded');
    expect((await json(['servers', 'show', 'fx'])).tools).toContainEqual(row({ name: 'look', status: 'bound' }));
  });
});

describe('keys, secrets and tenants', () => {
  test('keys create prints the key alone on stdout, and revoke ends it', async () => {
    const key = (await stdoutOf(['keys', 'create', '--role', 'auditor', '--subject', 'ida'])).trim();
    expect((await toolgate.request('GET', '/v1/receipts', { key })).status).toBe(200);
    const listed = (await rows(['keys'])).find(({ SUBJECT }) => SUBJECT === 'ida');
    expect(listed).toEqual({
      ID: expect.stringMatching(/^key_/),
      ROLE: 'auditor',
      RUN: '-',
      SUBJECT: 'ida',
      USER: '-',
      STATE: 'active',
    });

    await stdoutOf(['keys', 'revoke', listed.ID]);
    expect(await toolgate.cli(['receipts'], withKey(key))).toMatchObject(failure('unauthenticated'));
    expect((await json(['keys'])).items).not.toContainEqual(row({ id: listed.ID }));
    expect(await rows(['keys', 'list', '--all'])).toContainEqual({ ...listed, STATE: 'revoked' });
  });

  test('secrets set reads standard input, and no command shows the value', async () => {
    const value = 'a-value-from-a-pipe';
    expect(await stdoutOf(['secrets', 'set', 'token'], { input: `${value}\n` })).toBe('Set token, version 1.\n');
    const { result } = await agent.call({ tool: 'mcp_fx_echo', arguments: { value } });
    expect(result.content[0].text).toBe('{"value":"[redacted secret:token]"}');
    expect((await json(['secrets'])).items).toEqual([{ name: 'token', version: 1, updatedAt: expect.any(String) }]);
    expect(await toolgate.cli(['secrets', 'set', 'token'])).toMatchObject(failure('at least 4 characters'));
    const input = Buffer.from('pässword', 'latin1');
    expect(await toolgate.cli(['secrets', 'set', 'token'], { input })).toMatchObject(failure('not UTF-8'));
    await stdoutOf(['secrets', 'delete', 'token']);
    expect(await stdoutOf(['secrets'])).toBe('No secrets.\n');
  });

  test('tenants create makes a tenant that --tenant acts in', async () => {
    expect(await json(['tenants', 'create', 'acme'])).toMatchObject({ name: 'acme' });
    expect((await rows(['tenants'])).map(({ NAME }) => NAME).toSorted()).toEqual(['acme', 'default']);
    const call = await json(['call', 'session_status', '--agent', 'coder', '--tenant', 'acme']);
    expect(call.result.structuredContent.tenant).toBe('acme');
    expect(await rows(['receipts', '--tenant', 'acme'])).toEqual([row({ ID: call.receipt.id })]);
  });
});
