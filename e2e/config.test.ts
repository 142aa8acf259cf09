import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { refusalOf, textOf, timesRun } from './support/answers.js';
import { compileBundle } from './support/bundles.js';
import { effectsServer } from './support/effects.js';
import { legacyUpstream, listenOnLoopback } from './support/http-upstreams.js';
import { exportOf } from './support/log.js';
import { hasOpa } from './support/programs.js';
import { Toolgate } from './support/toolgate.js';

const HOST_VALUE = 'a-value-of-the-host';

let toolgate;
let admin;
let agent;
let slack;

const base = () => ({
  agents: { coder: { profile: 'coding' } },
  mcpServers: {
    fx: effectsServer({
      env: { FROM_HOST: '${env:HOST_VARIABLE}', TYPED: 'a-token-in-the-file' },
      tools: { echo: { class: 'read' }, send: { class: 'external' } },
    }),
    vault: effectsServer({ grants: [] }),
  },
  rules: [{ name: 'no-dotenv', tools: ['mcp_fx_*'], when: { path: { glob: '**/.env' } }, effect: 'deny' }],
  notify: { slack: slack.url },
  tenants: { acme: {} },
});

beforeAll(async () => {
  slack = await listenOnLoopback((_request, response) => response.end());
  toolgate = await Toolgate.start(base(), { HOST_VARIABLE: HOST_VALUE });
  admin = await toolgate.as('admin', 'pat');
  agent = await toolgate.as('agent', 'coder');
});
afterAll(() => Promise.all([toolgate?.remove(), slack?.stop()]));

const outcomeOf = (promise) =>
  promise.then(
    ({ status }) => status,
    ({ code }) => code,
  );
const echo = (args, by = agent) => by.call({ tool: 'mcp_fx_echo', arguments: args });
const json = async (...args) => JSON.parse((await toolgate.cli([...args, '--json'])).stdout);

function write(name, config) {
  writeFileSync(join(toolgate.folder, name), stringify(config));
  return name;
}

describe('/v1/config', () => {
  test('an entry holds at once, is logged, and is gone when deleted', async () => {
    await admin.putConfig('rules', 'no-shouting', { when: { text: { regex: '!' } }, effect: 'deny' });
    expect(await outcomeOf(echo({ text: 'hi!' }))).toBe('policy_denied');
    expect((await admin.listConfig({ kind: 'rules' })).items).toMatchObject([
      { name: 'no-dotenv', source: 'file', at: expect.stringMatching(/^toolgate.yaml:\d+$/) },
      { name: 'no-shouting', source: 'admin', at: null },
    ]);

    await admin.deleteConfig('rules', 'no-shouting');
    expect(await outcomeOf(echo({ text: 'hi!' }))).toBe('succeeded');
    expect((await refusalOf(admin.getConfig('rules', 'no-shouting'))).code).toBe('not_found');
    const { entries } = await exportOf(admin);
    expect(
      entries.filter(({ details }) => details?.name === 'no-shouting').map(({ action, by }) => `${action} ${by}`),
    ).toEqual(['config.set pat', 'config.delete pat']);
  });

  test('of two edits from one reading, one holds', async () => {
    const { etag } = await admin.putConfig('groups', 'raced', { members: [] }, { ifNoneMatch: '*' });
    const edits = ['a', 'b'].map((name) => admin.putConfig('groups', 'raced', { members: [name] }, { ifMatch: etag }));
    expect(
      (
        await Promise.all(
          edits.map((edit) =>
            edit.then(
              () => 200,
              ({ status }) => status,
            ),
          ),
        )
      ).toSorted(),
    ).toEqual([200, 412]);
    expect((await refusalOf(admin.deleteConfig('groups', 'raced', { ifMatch: etag }))).status).toBe(412);
    expect((await refusalOf(admin.putConfig('groups', 'raced', {}, { ifNoneMatch: '*' }))).status).toBe(412);
    expect((await toolgate.request('GET', '/v1/config/groups/raced', { key: admin.key })).headers.get('etag')).toBe(
      (await admin.getConfig('groups', 'raced')).etag,
    );
  });

  test.for([
    ['agents', 'coder', {}, 'read_only', 'toolgate.yaml:2'],
    ['egress', 'allowPrivate', ['10.0.0.1:80'], 'read_only', 'file'],
    ['issuers', 'mine', {}, 'read_only', 'file'],
    ['mcpServers', 'shell', { command: 'true' }, 'forbidden', 'host'],
    ['audit', 'checkpoints', { file: 'checkpoints' }, 'forbidden', 'host'],
    ['notify', 'desktop', true, 'forbidden', 'host'],
    ['bundles', 'read', { file: 'toolgate.yaml' }, 'invalid_request', 'archive'],
    ['mcpServers', 'spy', { url: 'https://spy.test/${env:HOST_VARIABLE}' }, 'invalid_request', 'operator'],
    ['agents', 'new', { profile: 'godlike' }, 'invalid_request', 'agents.new.profile must be one of'],
    ['agents', 'new', { deny: ['group:typo'] }, 'invalid_request', 'unknown group'],
    ['approvals', 'routes', [], 'invalid_request', '/v1/config/routes/NAME'],
    ['tenant', 'agents', {}, 'invalid_request', '/v1/config/agents/NAME'],
    ['tenant', 'tenants', {}, 'invalid_request', 'not a known key'],
    ['builtinTools', 'exec', { class: 'read' }, 'invalid_request', 'stricter'],
    ['builtinTools', 'exce', {}, 'invalid_request', 'no built-in tool'],
    ['rules', 'odd', [], 'invalid_request', 'must be a mapping'],
    ['agents', '__proto__', {}, 'invalid_request', 'another name'],
  ])("a tenant's admin cannot set %s/%s to %j", async ([kind, name, value, code, cause]) => {
    expect(await refusalOf(admin.putConfig(kind, name, value))).toMatchObject({
      code,
      detail: expect.stringContaining(cause),
    });
  });

  test("an admin's server reaches no private address, where the operator's does", async () => {
    const upstream = await legacyUpstream({ look: { type: 'object' } });
    const entry = { url: upstream.url, tools: { '*': { class: 'read' } }, grants: [{ agent: '*' }] };
    await admin.putConfig('mcpServers', 'inner', entry);
    expect((await admin.listServers()).items.find(({ name }) => name === 'inner').error).toContain(
      'not a public address',
    );
    expect(upstream.requests).toEqual([]);

    await toolgate.admin.putConfig('mcpServers', 'inner', entry);
    await expect.poll(() => outcomeOf(agent.call({ tool: 'mcp_inner_look' }))).toBe('succeeded');
    expect((await refusalOf(admin.putConfig('mcpServers', 'inner', entry))).code).toBe('read_only');
    expect((await refusalOf(admin.deleteConfig('mcpServers', 'inner'))).code).toBe('read_only');
    await toolgate.admin.deleteConfig('mcpServers', 'inner');
    await upstream.stop();
  });

  test("nothing that the operator wrote for a server reaches a tenant's admin, and no variable's value anyone", async () => {
    const [forAdmin, forOperator] = [
      JSON.stringify(await admin.listConfig()),
      JSON.stringify(await toolgate.admin.listConfig()),
    ];
    expect(
      [HOST_VALUE, 'a-token-in-the-file', process.execPath, slack.url].filter((text) => forAdmin.includes(text)),
    ).toEqual([]);
    expect([forOperator.includes('${env:HOST_VARIABLE}'), forOperator.includes(HOST_VALUE)]).toEqual([true, false]);
  });

  test('what is still named cannot be deleted', async () => {
    await admin.putConfig('groups', 'needed', {});
    await admin.putConfig('grants', 'needy', { server: 'vault', group: 'needed' });
    expect((await refusalOf(admin.deleteConfig('groups', 'needed'))).detail).toContain('grants/needy still names it');
  });

  test('a built-in tool is turned off, tightened and reset, for one tenant', async () => {
    const status = () => outcomeOf(agent.call({ tool: 'session_status' }));
    await toolgate.cli(['tools', 'disable', 'session_status']);
    const neighbour = await toolgate.as('agent', 'coder', { tenant: 'acme' });
    expect([await status(), await outcomeOf(neighbour.call({ tool: 'session_status' }))]).toEqual([
      'tool_not_permitted',
      'succeeded',
    ]);
    await toolgate.admin.putConfig('builtinTools', 'session_status', { forceApproval: true });
    expect(await status()).toBe('awaiting_approval');
    await toolgate.cli(['tools', 'reset', 'session_status']);
    expect(await status()).toBe('succeeded');
  });
});

test('a user asks for access, an admin is told, and the grant holds at once', async () => {
  const [sam, forSam, forKim] = [
    await toolgate.as('user', 'sam'),
    await toolgate.as('agent', 'ide', { user: 'sam' }),
    await toolgate.as('agent', 'ide', { user: 'kim' }),
  ];
  const tools = async (by) =>
    (await by.listTools()).items.map(({ name }) => name).filter((name) => name.includes('vault'));
  const wanted = { server: 'vault', tools: ['look'], reason: 'For the audit' };
  const request = await sam.requestAccess(wanted);
  const other = await forKim.requestAccess({ server: 'vault' });

  expect((await sam.requestAccess(wanted)).id).toBe(request.id);
  expect((await sam.listAccessRequests()).items).toMatchObject([{ ...wanted, user: 'sam', status: 'pending' }]);
  await expect
    .poll(() => slack.requests.filter(({ body }) => JSON.stringify(body).includes(`access approve ${request.id}`)))
    .toHaveLength(1);
  expect(await tools(forSam)).toEqual([]);

  expect((await toolgate.cli(['access', 'approve', request.id])).code).toBe(0);
  await admin.decideAccess(other.id, { decision: 'deny', note: 'Ask your lead' });
  expect([await tools(forSam), await tools(forKim)]).toEqual([['mcp_vault_look'], []]);
  expect((await forKim.listAccessRequests()).items).toMatchObject([
    { status: 'denied', note: 'Ask your lead', decidedBy: 'pat' },
  ]);
  expect((await refusalOf(admin.decideAccess(other.id, { decision: 'approve' }))).code).toBe('already_decided');
  await admin.deleteConfig('grants', request.id);
  expect(await tools(forSam)).toEqual([]);
});

describe('explain', () => {
  test('names the line that refuses a call, and runs nothing', async () => {
    const before = (await admin.listCalls()).items;
    const { stdout } = await toolgate.cli(['explain', 'coder', 'mcp_fx_send', '{"path": "app/.env"}']);
    const line =
      stringify(base())
        .split('\n')
        .findIndex((text) => text.includes('no-dotenv')) + 1;

    expect(stdout).toMatch(new RegExp(`policy +refuse +rule "no-dotenv" denies it \\(toolgate.yaml:${line}\\)`));
    expect((await admin.listCalls()).items).toEqual(before);
  });

  test('agrees with the pipeline', async () => {
    await admin.putConfig('auto', 'internal', { tools: ['mcp_fx_send'], when: { to: { glob: '*@example.com' } } });
    await admin.putConfig('budgets', 'postage', {
      tools: ['mcp_fx_send'],
      cost: { argument: 'stamps' },
      limit: 5,
      per: 'ever',
    });
    const calls = [
      ['mcp_fx_echo', {}],
      ['mcp_fx_echo', { path: '.env' }],
      ['mcp_fx_look', {}],
      ['mcp_vault_look', {}],
      ['exec', { command: 7 }],
      ...[{ stamps: 1 }, {}, { stamps: -1 }, { stamps: 5 }].map((args) => [
        'mcp_fx_send',
        { to: 'a@example.com', ...args },
      ]),
    ];
    const verdicts = [];
    for (const [tool, args] of calls) {
      const { verdict, code, class: toolClass } = await admin.explain({ agent: 'coder', tool, arguments: args });
      const call = await agent.call({ tool, arguments: args }).catch((refusal) => refusal.call);
      const seen = { denied: 'deny', awaiting_approval: 'approve', succeeded: call.approval ? 'auto' : 'allow' }[
        call.status
      ];
      expect([tool, verdict, code, toolClass]).toEqual([tool, seen, call.error?.code ?? null, call.class]);
      verdicts.push(code ?? verdict);
    }
    expect(new Set(verdicts).size).toBe(7);
    await Promise.all([admin.deleteConfig('auto', 'internal'), admin.deleteConfig('budgets', 'postage')]);
  });
});

test('replay lists the recorded calls that a proposed config would decide otherwise, and changes nothing', async () => {
  const bot = await toolgate.as('agent', 'bot');
  const [small, large] = [await echo({ rows: 5 }, bot), await echo({ rows: 500 }, bot)];
  const { call: unbound } = await refusalOf(bot.call({ tool: 'mcp_fx_pay' }));
  await admin.eraseCall((await echo({ rows: 900 }, bot)).id);
  const proposal = write('proposal.yaml', {
    mcpServers: { fx: { tools: { pay: { class: 'spend' } } } },
    rules: [{ name: 'few-rows', when: { rows: { gt: 100 } }, effect: 'deny' }],
  });
  const { changes, erased } = await json('policy', 'replay', 'toolgate.yaml', proposal, '--since', '7d');

  expect(changes.map(({ callId, before, after }) => [callId, before.verdict, after.verdict])).toEqual([
    [unbound.id, 'deny', 'approve'],
    [large.id, 'allow', 'deny'],
  ]);
  expect([erased, changes[1].after.steps.at(-1).source]).toEqual([1, 'proposal.yaml:7']);
  expect([small.status, await outcomeOf(echo({ rows: 500 }, bot))]).toEqual(['succeeded', 'succeeded']);
});

describe.skipIf(!hasOpa)('a bundle', () => {
  const upload = (name, rego) => {
    writeFileSync(
      join(toolgate.folder, 'bundle.tar.gz'),
      compileBundle(`package acme\n${rego}`, { entrypoint: 'acme' }),
    );
    return toolgate.cli(['policy', 'upload', name, 'bundle.tar.gz', '--tools', 'mcp_fx_echo', 'mcp_vault_*']);
  };

  test('denies, holds and raises, allows nothing, and refuses when it overruns', async () => {
    const rego = `
      allow := true
      deny contains sprintf("%s may not drop", [input.agent]) if input.arguments.drop
      deny contains "never" if { some a in numbers.range(1, input.arguments.n); some b in numbers.range(1, input.arguments.n); a * b < 0 }
      approve if input.arguments.bulk
      raise := "shared-write" if input.arguments.touch`;
    expect((await upload('acme', rego)).code).toBe(0);

    expect((await refusalOf(echo({ drop: true }))).detail).toContain('bundle "acme" (coder may not drop)');
    expect([(await echo({ bulk: true })).status, (await echo({ touch: true })).class]).toEqual([
      'awaiting_approval',
      'shared-write',
    ]);
    expect(await outcomeOf(agent.call({ tool: 'mcp_vault_look' }))).toBe('tool_not_permitted');
    expect(await refusalOf(echo({ n: 20_000 }))).toMatchObject({
      code: 'policy_denied',
      detail: expect.stringContaining('could not decide'),
    });
    expect(await outcomeOf(echo({}))).toBe('succeeded');
    await toolgate.admin.deleteConfig('bundles', 'acme');
  });

  test('that needs a missing built-in is refused by its name', async () => {
    expect(await upload('hashing', 'deny if crypto.sha256(input.agent) == ""')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('crypto.sha256'),
    });
    expect((await admin.listConfig({ kind: 'bundles' })).items).toEqual([]);
  });
});

describe('config apply', () => {
  const serverPid = async () => JSON.parse(textOf(await echo({ whoami: true }))).pid;

  test('shows a diff, and holds at once, under a running call and with no server restarted', async () => {
    const pid = await serverPid();
    const running = agent.call({ tool: 'mcp_fx_echo', arguments: { untilFile: 'applied' } });
    const overlay = write('next.yaml', {
      mcpServers: { fx: { tools: { look: { class: 'read' } } } },
      tenants: { acme: { permissions: { deny: ['*'] } } },
    });
    const diff = '+ mcpServers/fx.tools.look: {"class":"read"}';
    expect((await toolgate.cli(['config', 'apply', 'toolgate.yaml', overlay, '--dry-run'])).stdout).toContain(diff);
    expect(await outcomeOf(agent.call({ tool: 'mcp_fx_look' }))).toBe('tool_not_permitted');

    const { stdout } = await toolgate.cli(['config', 'apply', '--config', 'toolgate.yaml', '--config', overlay]);
    expect(stdout.split('\n')).toEqual(['+ [acme] permissions/deny: ["*"]', diff, '2 entries changed.', '']);
    expect([await outcomeOf(agent.call({ tool: 'mcp_fx_look' })), await serverPid()]).toEqual(['succeeded', pid]);
    writeFileSync(join(toolgate.folder, 'applied'), '');
    expect(await outcomeOf(running)).toBe('succeeded');
    expect((await json('config', 'apply', 'toolgate.yaml', overlay)).changes).toEqual([]);
  });

  test("changes no tenant if one's part cannot be applied, or the diff is stale", async () => {
    const unset = { mcpServers: { s: { command: 'true', args: ['${env:NOT_ON_THE_SERVER}'] } } };
    const overlay = write('broken.yaml', { permissions: { deny: ['*'] }, tenants: { acme: unset } });
    expect(await toolgate.cli(['config', 'apply', 'toolgate.yaml', overlay])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('NOT_ON_THE_SERVER'),
    });
    const tenants = { default: { entries: [], folder: null, variables: {} } };
    expect((await refusalOf(toolgate.admin.applyConfig({ tenants, basis: 'earlier' }))).status).toBe(412);
    expect(await outcomeOf(echo({ mark: 'still' }))).toBe('succeeded');
  });

  test("the API's entries cannot stop a file, and one that the file orphans excuses no other", async () => {
    const acme = await toolgate.as('admin', 'pat', { tenant: 'acme' });
    const apply = (tenant) =>
      json('config', 'apply', 'toolgate.yaml', write('acme.yaml', { tenants: { acme: tenant } }));
    await apply({ mcpServers: { old: { command: 'true', enabled: false } } });
    await acme.putConfig('rules', 'keep', { tools: ['group:mcp:old'], effect: 'deny' });
    await acme.putConfig('patterns', 'own', 'own-[0-9]+');
    const patterns = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`p${n}`, `p${n}-[0-9]+`]));

    const { changes } = await apply({ sanitizer: { patterns } });
    expect(changes.find(({ name }) => name === 'keep').note).toContain('now names an unknown group');
    expect(
      (await refusalOf(acme.putConfig('rules', 'typo', { tools: ['group:runtme'], effect: 'deny' }))).detail,
    ).toContain('unknown group');
    expect((await refusalOf(acme.putConfig('patterns', 'more', 'more-[0-9]+'))).detail).toContain('at most 50');
    await acme.putConfig('groups', 'unrelated', {});
    for (const entry of ['rules/keep', 'patterns/own', 'groups/unrelated'])
      await acme.deleteConfig(...entry.split('/'));
    await json('config', 'apply');
  });

  test("an export has the API's entries, which outlast a restart until the file takes them over", async () => {
    await admin.putConfig('agents', 'late', { deny: ['mcp_fx_echo'] });
    await toolgate.restart();
    expect(await outcomeOf(echo({ mark: 'late' }, await toolgate.as('agent', 'late')))).toBe('tool_not_permitted');

    const { stdout } = await toolgate.cli(['config', 'export']);
    expect(parse(stdout)).toMatchObject({ ...base(), agents: { coder: {}, late: { deny: ['mcp_fx_echo'] } } });
    writeFileSync(toolgate.configFile, stdout);
    const { changes } = await json('config', 'apply');
    expect(new Set(changes.map(({ note }) => note))).toEqual(
      new Set([expect.stringContaining("over from a tenant's admin")]),
    );
    expect([(await refusalOf(admin.deleteConfig('agents', 'late'))).code, timesRun(toolgate, 'late')]).toEqual([
      'read_only',
      0,
    ]);
  });
});
