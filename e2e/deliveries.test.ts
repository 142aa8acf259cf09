import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effectsServer } from './support/effects.js';
import { verify } from './support/log.js';
import { scratchFolder, Toolgate } from './support/toolgate.js';

const SECRET = `whsec_${Buffer.alloc(32, 'webhook key').toString('base64')}`;
const AGENT = '<!channel> *&* $(id) \\n';

let toolgate;
let agent;
let receiver;
let stranger;
let mailServer;
const bin = scratchFolder();
const mail = [];

/** Answers each path with its queued statuses, and then with 200. */
async function startReceiver() {
  const requests = [];
  const statuses = {};
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const status = statuses[request.url]?.shift() ?? 200;
    requests.push({ path: request.url, headers: request.headers, body, status });
    if (request.url !== '/hangs') response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const at = (path, part = '') => requests.filter((request) => request.path === path && request.body.includes(part));
  return { server, statuses, requests, at, url: `http://127.0.0.1:${server.address().port}` };
}

/** Stands in for the desktop's notifier, and writes down its arguments and whether it was given Toolgate's keys. */
function installNotifier() {
  for (const name of ['notify-send', 'osascript']) {
    writeFileSync(
      join(bin, name),
      `#!/bin/sh\nprintf '%s\\n' "$@" "key=$TOOLGATE_MASTER_KEY" >> '${join(bin, 'shown')}'\n`,
    );
    chmodSync(join(bin, name), 0o755);
  }
}

beforeAll(async () => {
  [receiver, stranger] = [await startReceiver(), await startReceiver()];
  mailServer = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onData: (stream, { envelope }, done) => text(stream).then((message) => done(void mail.push({ envelope, message }))),
  });
  await once(mailServer.listen(0, '127.0.0.1'), 'listening');
  installNotifier();
  const hook = (path, events) => ({ url: receiver.url + path, secret: '${secret:hook}', events });
  toolgate = await Toolgate.start(
    {
      mcpServers: { fx: effectsServer() },
      audit: { checkpoints: { every: '1s' } },
      webhooks: {
        hangs: hook('/hangs'),
        ends: {
          ...hook('/ends', ['ToolCallComplete']),
          url: `${receiver.url.replace('//', '//sam:${secret:password}@')}/ends`,
        },
        witness: hook('/witness', ['LogCheckpoint']),
        chosen: { url: '${secret:chosen}', secret: SECRET, events: ['ToolCallResolved'] },
      },
      notify: {
        slack: `${receiver.url}/slack/\${secret:slack}`,
        teams: `${receiver.url}/teams`,
        email: {
          smtp: `smtp://127.0.0.1:${mailServer.server.address().port}`,
          from: 'toolgate@example.com',
          to: ['approvers@example.com'],
        },
        desktop: true,
      },
    },
    { PATH: `${bin}${delimiter}${process.env.PATH}` },
  );
  for (const [name, value] of Object.entries({
    hook: SECRET,
    password: 'p@ss/word',
    slack: 'T0-B0',
    chosen: `${stranger.url}/private`,
  }))
    await toolgate.admin.putSecret(name, value);
  agent = await toolgate.as('agent', AGENT);
});

afterAll(async () => {
  await toolgate?.remove();
  for (const server of [receiver?.server, stranger?.server, mailServer]) server?.close();
  rmSync(bin, { recursive: true });
});

describe('a webhook', () => {
  const opened = ({ body, headers }) => new Webhook(SECRET).verify(body, headers);

  test('verifies with the Standard Webhooks library, and is retried under the same id until it is accepted', async () => {
    receiver.statuses['/ends'] = [500];
    const call = await agent.call({ tool: 'mcp_fx_echo' });
    await expect.poll(() => receiver.at('/ends', call.id).map(({ status }) => status)).toEqual([500, 200]);
    const [first, second] = receiver.at('/ends', call.id);
    expect(opened(second)).toMatchObject({
      type: 'ToolCallComplete',
      timestamp: expect.any(String),
      data: { id: first.headers['webhook-id'], callId: call.id, status: 'succeeded' },
    });
    expect(atob(second.headers.authorization.replace('Basic ', ''))).toBe('sam:p@ss/word');
    expect(opened(first)).toEqual(opened(second));
    expect(receiver.at('/ends', 'ToolCallStart')).toEqual([]);
  });

  test('that hangs holds up no other', async () => {
    const calls = await Promise.all(Array.from({ length: 100 }, () => agent.call({ tool: 'mcp_fx_echo' })));
    await expect.poll(() => calls.filter(({ id }) => receiver.at('/ends', id).length === 0)).toEqual([]);
    expect(receiver.at('/hangs').length).toBeLessThan(100);
  });

  test('carries checkpoints out of the store', async () => {
    await agent.call({ tool: 'mcp_fx_echo' });
    const checkpoint = await toolgate.admin.getCheckpoint();
    await expect
      .poll(() => receiver.at('/witness').map((request) => opened(request).data.checkpoint))
      .toContain(checkpoint);
    expect((await verify(toolgate, { since: checkpoint })).code).toBe(0);
  });

  test('whose host a secret decides may not reach a private address', async () => {
    const { id } = await agent.call({ tool: 'mcp_fx_write', arguments: { crash: true } });
    await toolgate.admin.resolveCall(id, { happened: true });
    await expect.poll(toolgate.process.output).toMatch(/webhook:chosen.*is not a public address.*given up/);
    expect(stranger.requests).toEqual([]);
  });

  test('for a call that was answered is not lost to kill -9', async () => {
    receiver.statuses['/ends'] = Array(100).fill(503);
    const call = await agent.call({ tool: 'mcp_fx_echo' });
    await toolgate.process.stop('SIGKILL');
    receiver.statuses['/ends'] = [];
    await toolgate.restart();
    await expect
      .poll(() => receiver.at('/ends', call.id).map(({ status }) => status), { timeout: 70_000 })
      .toContain(200);
  });
});

describe('approvers hear of a held call, with its link and without its arguments', () => {
  let held;
  const asks = `${AGENT} asks in tenant default.`;
  const sentTo = async (path) => {
    await expect.poll(() => receiver.at(path, held.approval.id)).toHaveLength(1);
    const [{ body }] = receiver.at(path, held.approval.id);
    expect(body).not.toContain('the payee');
    return JSON.parse(body);
  };

  beforeAll(async () => {
    held = await agent.call({ tool: 'mcp_fx_pay', arguments: { to: 'the payee' } });
  });

  test('in Slack, where names are plain text', async () => {
    expect(await sentTo('/slack/T0-B0')).toMatchObject({
      text: 'Approval needed: mcp_fx_pay',
      blocks: [
        { text: { type: 'plain_text', text: expect.stringContaining(asks) } },
        { text: { type: 'mrkdwn', text: `<${held.approval.url}|Open the approval>` } },
      ],
    });
  });

  test('in Teams, as an Adaptive Card', async () => {
    const {
      type,
      attachments: [{ contentType, content }],
    } = await sentTo('/teams');
    expect([type, contentType]).toEqual(['message', 'application/vnd.microsoft.card.adaptive']);
    expect(content.body[1]).toMatchObject({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: asks }] });
    expect(content.actions).toMatchObject([{ type: 'Action.OpenUrl', url: held.approval.url }]);
  });

  test('by email', async () => {
    await expect.poll(() => mail).toHaveLength(1);
    const message = mail[0].message.replaceAll('=\r\n', '');
    expect(mail[0].envelope).toMatchObject({
      mailFrom: { address: 'toolgate@example.com' },
      rcptTo: [{ address: 'approvers@example.com' }],
    });
    for (const part of ['Subject: Approval needed: mcp_fx_pay', 'Content-Type: text/plain', asks, held.approval.url])
      expect(message).toContain(part);
  });

  test("on the desktop, by a program that gets none of Toolgate's keys", async () => {
    const shown = () => (existsSync(join(bin, 'shown')) ? readFileSync(join(bin, 'shown'), 'utf8') : '');
    await expect.poll(shown).toContain(`${held.approval.url}\nkey=\n`);
    expect(shown()).toContain(process.platform === 'darwin' ? asks : '&lt;!channel&gt; *&amp;* $(id) \\\\n asks');
  });
});
