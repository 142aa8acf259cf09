import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { effectsServer } from '../support/effects.js';
import { browse, startIssuer, trusting } from '../support/issuer.js';
import { cleanEnvironment, cli, root } from '../support/server-process.js';
import { runCli, Toolgate } from '../support/toolgate.js';

const example = (name) => join(root, 'examples/company', name);

let issuer;
let toolgate;

beforeAll(async () => {
  issuer = await startIssuer({ kim: { roles: ['approver'] } });
  const files = { command: 'mcp-server-filesystem', args: ['.'], tools: { 'read_*': { class: 'read' } } };
  toolgate = await Toolgate.start({
    issuers: { corp: trusting(issuer) },
    mcpServers: { fx: effectsServer(), files },
    rules: [{ name: 'no-dotenv', tools: ['mcp_files_*'], when: { path: { glob: '**/.env' } }, effect: 'deny' }],
  });
});
afterAll(() => Promise.all([toolgate?.remove(), issuer?.stop()]));

/** With no key and no server. */
const offline = (...args) =>
  runCli(args, { cwd: toolgate.folder, env: { TOOLGATE_DATA: join(toolgate.folder, 'none') } });

describe('policy test', () => {
  test("the example's cases pass, with no server and none of its tokens", async () => {
    expect(await offline('policy', 'test', example('toolgate.test.yaml'))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('8 passed, 0 failed'),
    });
  });

  test('a case that fails names its line and the cause', async () => {
    const overlays = ['toolgate.yaml', 'production.yaml'].flatMap((name) => ['--config', example(name)]);
    const { code, stdout } = await offline('policy', 'test', example('toolgate.test.yaml'), ...overlays);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /FAIL +a comment runs at once \(toolgate.test.yaml:\d+\): expected verdict allow, and got approve/,
    );
    expect(stdout).toContain('environment "production" raises it to production');
  });

  test.for([
    [[{ agent: 'a', tool: 'mcp_fx_pya', expect: 'deny' }], 'binds no such tool'],
    [[{ agent: 'a', tool: 'exec', expect: 'denied' }], 'cases.yaml:4:5: cases[0].expect.verdict must be one of'],
    [[{ agent: 'a', groups: ['develpers'], tool: 'exec', expect: 'deny' }], 'no group "develpers"'],
    [[], 'cases must not be empty'],
  ])('the cases %j cannot pass', async ([cases, message]) => {
    writeFileSync(join(toolgate.folder, 'cases.yaml'), stringify({ cases }));
    const { code, stdout, stderr } = await offline('policy', 'test', 'cases.yaml');
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(message)]);
  });
});

describe('config check', () => {
  test("lists the matched tools that lack a rule's argument", async () => {
    const { code, stdout } = await toolgate.cli(['config', 'check']);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(
        /^toolgate.yaml:\d+: rule "no-dotenv" reads "path", .* lack: mcp_files_read_multiple_files\n/,
      ),
    ]);
    expect((await toolgate.cli(['config', 'check', '--strict'])).code).toBe(1);
  });

  test('warns of names that match no tool, and of routes that cannot be met or that nothing leads to', async () => {
    const idle = {
      permissions: { deny: ['exce', 'mcp_pay_unknown'] },
      mcpServers: { pay: { url: 'https://pay.test', tools: { refund: { class: 'shared-write' } } } },
      approvals: { routes: [{ tools: ['mcp_pay_refund', 'refund'], approvers: ['finanse'], count: 2 }] },
    };
    writeFileSync(join(toolgate.folder, 'idle.yaml'), stringify(idle));
    expect(JSON.parse((await offline('config', 'check', 'idle.yaml', '--json')).stdout).warnings).toEqual([
      'idle.yaml:2: "exce" matches no tool',
      'idle.yaml:13: "refund" matches no tool',
      'idle.yaml:13: route "route-1" takes 2, and can be met only by: finanse',
      'idle.yaml:13: route "route-1" names mcp_pay_refund, which nothing gates, so its calls run unapproved',
    ]);
    expect((await offline('config', 'check', example('toolgate.yaml'), '--strict')).code).toBe(0);
  });

  test('says what it cannot check without a server, and fails on a fault', async () => {
    expect(await offline('config', 'check')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Not checked:'),
    });
    writeFileSync(join(toolgate.folder, 'bad.yaml'), 'agents:\n  a: { profile: codeing }');
    expect(await offline('config', 'check', 'bad.yaml')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('bad.yaml:2:8'),
    });
  });
});

test('the JSON Schema takes the examples, and refuses a misspelt key', async () => {
  const schema = JSON.parse((await offline('config', 'schema')).stdout);
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  for (const file of [example('toolgate.yaml'), toolgate.configFile])
    expect([isValid(parse(readFileSync(file, 'utf8'))), isValid.errors]).toEqual([true, null]);
  expect([{ agent: {} }, { agents: { a: { profile: 'x' } } }].map((config) => isValid(config))).toEqual([false, false]);
  expect((await toolgate.request('GET', '/config.schema.json')).body).toEqual(schema);
});

describe('login', () => {
  const home = () => join(toolgate.folder, 'home');
  const env = () => ({ TOOLGATE_URL: toolgate.url, TOOLGATE_DATA: home() });
  const asPerson = (...args) => runCli(args, { env: env() });

  /** Runs `toolgate login`, and does in a browser what it asks for. */
  async function signIn(person, flag, prompt) {
    issuer.nextPerson = person;
    const child = spawn(process.execPath, [cli, 'login', flag], { env: cleanEnvironment(env()) });
    const ended = once(child, 'close');
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (output += bytes));
    await expect.poll(() => output).toMatch(prompt);
    const [, link, code] = prompt.exec(output);
    await browse(link, { fields: code && { user_code: code } });
    return { code: (await ended)[0], output };
  }

  test('signs a person in through the browser, renews the token, and signs them out', async () => {
    issuer.tokenSeconds = 10;
    const { code, output } = await signIn('kim', '--no-browser', /(http:\S+)\n/);
    expect([code, output]).toEqual([
      0,
      expect.stringContaining('Signed in as kim: approver and user in tenant default'),
    ]);
    const file = join(home(), readdirSync(home())[0]);
    const saved = readFileSync(file, 'utf8');
    expect(statSync(file).mode & 0o777).toBe(0o600);

    const held = await (await toolgate.as('agent', 'coder')).call({ tool: 'mcp_fx_pay' });
    expect((await asPerson('approve', held.approval.id)).code).toBe(0);
    expect((await toolgate.admin.getApproval(held.approval.id)).decisions).toMatchObject([
      { by: 'kim', via: issuer.url },
    ]);
    expect(readFileSync(file, 'utf8')).not.toBe(saved);

    const renewed = readFileSync(file);
    await asPerson('logout');
    expect((await asPerson('whoami')).stderr).toContain('No key');
    writeFileSync(file, renewed);
    expect((await asPerson('whoami')).stderr).toContain('could not be renewed');
  });

  test('signs a person in with a code, who then asks for access', async () => {
    expect((await signIn('sam', '--device', /Open (\S+) and enter the code (\S+)\n/)).code).toBe(0);
    await asPerson('access', 'request', 'files', 'read_*', '--reason', 'For the docs');
    expect((await toolgate.cli(['access'])).stdout).toMatch(/user sam +sam +read_\* of files +For the docs/);
  });
});
