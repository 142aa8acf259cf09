import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { freePort } from '../support/ports.js';
import { root, spawnServer } from '../support/server-process.js';
import { runCli, scratchFolder } from '../support/toolgate.js';

const folder = scratchFolder();
const data = join(folder, 'data');
const cli = (args, env) => runCli(args, { cwd: folder, env: { TOOLGATE_DATA: data, ...env } });
const failure = (message) => ({ code: 1, stdout: '', stderr: expect.stringMatching(message) });

/** Stands for some other program on this machine, and keeps the credentials that it is sent. */
const credentials = [];
const stranger = createServer((request, response) => {
  credentials.push(request.headers.authorization);
  response.writeHead(404).end();
});
let server;

beforeAll(() => once(stranger.listen(0, '127.0.0.1'), 'listening'));
afterAll(async () => {
  stranger.close();
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
});

async function serve(config) {
  await server?.stop();
  const noKeys = { TOOLGATE_ADMIN_KEY: undefined, TOOLGATE_MASTER_KEY: undefined };
  server = await spawnServer(['--config', join(folder, config), '--data', data, '--port', '0'], noKeys);
}

describe('before any server runs', () => {
  test('a command says how to start one', async () => {
    expect(await cli(['tools'])).toEqual(failure(/^No key .*`toolgate serve`.*\n$/));
    const url = `http://127.0.0.1:${await freePort()}`;
    expect(await cli(['tools'], { TOOLGATE_URL: url, TOOLGATE_KEY: 'any' })).toEqual(
      failure(`^Cannot reach Toolgate at ${url} .*toolgate serve.*\n$`),
    );
  });

  test('an unknown command or a bad flag exits 1, and --help exits 0', async () => {
    expect(await cli(['aprove'])).toEqual(failure(/Did you mean approve/));
    expect(await cli(['serve', '--port', '70000'])).toEqual(failure(/65535 at most/));
    expect(await cli(['serve', '--host', ''])).toEqual(failure(/must not be empty/));
    expect(await cli(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('TOOLGATE_URL') });
  });

  test('a bad config is named with its file, line and fix', async () => {
    writeFileSync(join(folder, 'bad.yaml'), 'agents:\n  coder:\n    profil: coding\n');
    const serveWith = (config) => cli(['serve', '--config', config, '--port', '0']);
    expect(await serveWith('bad.yaml')).toEqual(failure(/^\S*bad\.yaml:3:5: .*profil\b.*"profile".*\n$/));
    expect(await serveWith('absent.yaml')).toEqual(failure(/^.*absent\.yaml.*\n$/));
  });

  test('init never overwrites a file', async () => {
    writeFileSync(join(folder, 'mine.yaml'), '# Mine');
    expect(await cli(['init', 'mine.yaml'])).toEqual(failure(/exists already/));
    expect(readFileSync(join(folder, 'mine.yaml'), 'utf8')).toBe('# Mine');
  });
});

describe("serving init's file, with no keys given", () => {
  beforeAll(async () => {
    await cli(['init']);
    await serve('toolgate.yaml');
  });

  test('commands find the server through the data folder', async () => {
    const { code, stdout } = await cli(['call', 'session_status', '--agent', 'coder']);
    expect([code, JSON.parse(stdout).agent]).toEqual([0, 'coder']);
  });

  test('the generated keys are for their owner alone, and are not printed', () => {
    expect(statSync(data).mode & 0o777).toBe(0o700);
    for (const file of [join(data, 'admin.key'), join(data, 'master.key')]) {
      expect(statSync(file).mode & 0o777).toBe(0o600);
      expect(server.output()).not.toContain(readFileSync(file, 'utf8').trim());
    }
  });

  test("the folder's key is sent to no other server", async () => {
    const env = { TOOLGATE_URL: `http://127.0.0.1:${stranger.address().port}` };
    expect(await cli(['tools'], env)).toEqual(failure(/Set TOOLGATE_KEY/));
    expect(await cli(['tools'], { ...env, TOOLGATE_KEY: 'given' })).toEqual(failure(/not as Toolgate does/));
    expect(credentials).toEqual(['Bearer given']);
    expect(await cli(['backup', 'copy.bak'], { ...env, TOOLGATE_KEY: 'given' })).toMatchObject({ code: 0 });
    expect(credentials).toEqual(['Bearer given']);
  });

  test('a second server on the same folder says that it is in use', async () => {
    expect(await cli(['serve', '--port', '0'])).toEqual(failure(/is in use.*--data/));
  });

  test('a busy port is named, with the flag that changes it', async () => {
    await server.stop();
    const { port } = stranger.address();
    expect(await cli(['serve', '--port', String(port)])).toEqual(
      failure(`^Cannot listen on 127.0.0.1:${port} .*--port.*\n$`),
    );
  });

  test('a start in a folder without the file is refused, and does not empty the config', async () => {
    mkdirSync(join(folder, 'elsewhere'));
    const options = { cwd: join(folder, 'elsewhere'), env: { TOOLGATE_DATA: data } };
    expect(await runCli(['serve', '--port', '0'], options)).toEqual(failure(/no toolgate\.yaml here.*--config/));
  });

  test('the example works once it is uncommented', async () => {
    expect((await cli(['init', 'project/toolgate.yaml'])).code).toBe(0);
    const inProject = (name) => join(folder, 'project', name);
    const starter = readFileSync(inProject('toolgate.yaml'), 'utf8');
    writeFileSync(inProject('toolgate.yaml'), starter.replace(/^#(?= {2})/gm, ''));
    // The example starts its server with npx, which finds it here and so needs no network.
    writeFileSync(inProject('.npmrc'), 'offline=true');
    writeFileSync(inProject('package.json'), '{}');
    for (const name of ['.bin/mcp-server-filesystem', '@modelcontextprotocol/server-filesystem']) {
      mkdirSync(dirname(inProject(`node_modules/${name}`)), { recursive: true });
      symlinkSync(join(root, 'node_modules', name), inProject(`node_modules/${name}`));
    }
    await serve('project/toolgate.yaml');
    await expect.poll(async () => (await cli(['servers'])).stdout, { interval: 500 }).toMatch(/^files +stdio +up/m);

    const call = (tool, args) => cli(['call', tool, JSON.stringify(args), '--agent', 'coder', '--no-wait']);
    expect(await call('mcp_files_read_text_file', { path: 'package.json' })).toMatchObject({ code: 0, stdout: '{}\n' });
    expect(await call('mcp_files_read_text_file', { path: '.env' })).toEqual(failure(/policy_denied/));
    expect(await call('mcp_files_read_multiple_files', { paths: ['.env'] })).toEqual(failure(/policy_denied/));
    expect((await call('mcp_files_write_file', { path: 'a', content: '' })).stderr).toContain('awaits approval');
  });
});
