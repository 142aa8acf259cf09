import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { effectsServer } from './support/effects.js';
import {
  bare,
  callOf,
  CLIENTS,
  connectClient,
  MODERN,
  MODERN_CLIENT,
  OLD_CLIENT,
  rpc,
  textOf,
} from './support/mcp-clients.js';
import { Toolgate } from './support/toolgate.js';

/** Longer than the sweep that runs approved HTTP calls takes to come round. */
const SWEEP_SECONDS = 2.5;

let toolgate;

beforeAll(async () => {
  const tenant = (approvals) => ({ approvals, mcpServers: { fx: effectsServer() } });
  toolgate = await Toolgate.start({
    ...tenant({ mcpHold: '10m' }),
    tenants: { hasty: tenant({ mcpHold: '100ms' }), fleeting: tenant({ mcpHold: '10m', expiresIn: '300ms' }) },
  });
});
afterAll(() => toolgate?.remove());

/** A caller of its own, with one gated action. */
async function caller(kind, tenant, extra) {
  const args = { to: randomUUID(), ...extra };
  const agent = await toolgate.as('agent', args.to, { tenant });
  const admin = toolgate.client(toolgate.admin.key, tenant);
  const connect = (headers) => connectClient(kind, toolgate, agent, headers);
  const client = await connect();
  const calls = async () => (await agent.listCalls()).items;
  return {
    agent,
    args,
    client,
    connect,
    calls,
    send: (options) => client.call('mcp_fx_send', args, options),
    wait: (callId) => client.call('toolgate_wait', { callId }),
    effects: () => toolgate.effects().filter(({ to }) => to === args.to).length,
    async held() {
      await expect.poll(async () => (await calls())[0]?.status).toBe('awaiting_approval');
      return (await calls())[0];
    },
    async decide(decision) {
      const call = await this.held();
      await toolgate.decide(call, decision, admin);
      return call;
    },
  };
}

describe.each(CLIENTS)('%s', (kind) => {
  test('gets the result of a call approved during the hold, with rising progress', async () => {
    const sam = await caller(kind, undefined, { progress: 'sending' });
    const updates = [];
    const answer = sam.send({ onprogress: (update) => updates.push(update) });
    await expect.poll(() => updates).not.toEqual([]);
    expect(sam.effects()).toBe(0);
    const { id, approval } = await sam.decide();
    const result = await answer;

    expect(JSON.parse(textOf(result))).toEqual(sam.args);
    expect(callOf(result)).toEqual({ id, status: 'succeeded', approvalId: approval.id, receiptId: expect.any(String) });
    expect(updates[0].message).toContain(`toolgate approve ${approval.id}`);
    expect(updates.at(-1).message).toBe('sending');
    expect(updates.slice(1).every(({ progress }, index) => progress > updates[index].progress)).toBe(true);
    expect(sam.effects()).toBe(1);
  });

  test('is told that a call is pending, joins it by repeating it, and starts anew once it has the result', async () => {
    const sam = await caller(kind, 'hasty');
    const pending = await sam.send();
    const { id, approvalId } = callOf(pending);

    expect(callOf(pending)).toEqual({ id, approvalId, status: 'awaiting_approval' });
    expect(bare(pending)).toEqual({ isError: true, content: [{ type: 'text', text: expect.stringContaining(id) }] });
    expect(textOf(pending)).toContain(`toolgate approve ${approvalId}`);
    expect(await sam.send()).toEqual(pending);
    expect(await sam.wait(id)).toEqual(pending);

    await sam.decide();
    expect(callOf(await sam.send())).toMatchObject({ id, status: 'succeeded' });
    const next = callOf(await sam.send());
    expect(next.status).toBe('awaiting_approval');
    expect(next.id).not.toBe(id);
    expect(sam.effects()).toBe(1);
  });
});

test('an approved call does not run while its caller is away, has hung up or has cancelled', async () => {
  const leave = async (kind, how, options) => {
    const sam = await caller(kind);
    const abort = new AbortController();
    const outcome = sam.send({ signal: abort.signal, ...options }).catch(() => 'left');
    await sam.held();
    if (how === 'hangs up') await sam.client.close();
    else abort.abort();
    await outcome;
    const saysSo = how === 'cancels' && kind !== MODERN_CLIENT;
    await expect.poll(() => !saysSo || sam.client.answered.includes('notifications/cancelled')).toBe(true);
    return sam;
  };
  const away = await caller(OLD_CLIENT, 'hasty');
  await away.send();
  const ways = CLIENTS.flatMap((kind) =>
    ['hangs up', 'cancels'].flatMap((how) => [{}, { onprogress() {} }].map((options) => [kind, how, options])),
  );
  const callers = [away, ...(await Promise.all(ways.map((way) => leave(...way))))];

  await Promise.all(
    callers.map(async (sam) => {
      const { id } = await sam.decide();
      expect((await sam.agent.getCall(id, { wait: SWEEP_SECONDS })).status).toBe('approved');
      expect(sam.effects()).toBe(0);

      const result = await (await sam.connect()).call('toolgate_wait', { callId: id });
      expect(JSON.parse(textOf(result))).toEqual(sam.args);
      expect(sam.effects()).toBe(1);
    }),
  );
});

test('one client’s cancellation leaves another with the same key and request id waiting', async () => {
  const sam = await caller(OLD_CLIENT);
  const other = await sam.connect();
  const abort = new AbortController();
  const updates = [];
  const onprogress = (update) => updates.push(update);
  const kept = sam.send({ onprogress });
  const cancelled = other.call('mcp_fx_send', sam.args, { onprogress, signal: abort.signal }).catch(() => 'cancelled');
  await expect.poll(() => updates.filter(({ progress }) => progress === 0)).toHaveLength(2);
  abort.abort();
  await cancelled;
  await expect.poll(() => other.answered).toContain('notifications/cancelled');
  await sam.decide();

  expect(callOf(await kept).status).toBe('succeeded');
});

test('a cancellation that overtakes its request still counts', async () => {
  const sam = await caller(OLD_CLIENT, 'hasty');
  await sam.send();
  const { id } = await sam.decide();
  const post = (message) =>
    toolgate.request('POST', '/mcp', {
      key: sam.agent.key,
      headers: { accept: 'application/json, text/event-stream', 'mcp-session-id': 'one' },
      body: { jsonrpc: '2.0', ...message },
    });
  const wait = async (requestId) => {
    const params = { name: 'toolgate_wait', arguments: { callId: id } };
    return callOf((await post({ id: requestId, method: 'tools/call', params })).body.result).status;
  };
  await post({ method: 'notifications/cancelled', params: { requestId: 1 } });

  expect(await wait(1)).toBe('approved');
  expect(await wait(2)).toBe('succeeded');
});

test('many waiters get one outcome of one run', async () => {
  const sam = await caller(MODERN_CLIENT);
  const waiting = new Set();
  const answers = Array.from({ length: 8 }, (_, index) => sam.send({ onprogress: () => waiting.add(index) }));
  await expect.poll(() => waiting.size).toBe(8);
  const { id } = await sam.decide();

  for (const result of await Promise.all(answers)) expect(callOf(result)).toMatchObject({ id, status: 'succeeded' });
  expect(await sam.calls()).toHaveLength(1);
  expect(sam.effects()).toBe(1);
});

test('a caller that hung up while the tool ran gets that outcome by calling again', async () => {
  const sam = await caller(MODERN_CLIENT, undefined, { untilFile: 'released' });
  const lost = sam.send().catch(() => 'lost');
  const call = await sam.decide();
  await expect.poll(sam.effects).toBe(1);
  await sam.client.close();
  await lost;
  const again = await sam.connect();
  writeFileSync(join(toolgate.folder, 'released'), '');
  await sam.agent.ended(call);

  expect(callOf(await again.call('mcp_fx_send', sam.args))).toMatchObject({ id: call.id, status: 'succeeded' });
  expect(sam.effects()).toBe(1);
});

test('a denial ends the hold', async () => {
  const sam = await caller(OLD_CLIENT);
  const answer = sam.send();
  await sam.decide('deny');
  const result = await answer;

  expect(callOf(result)).toMatchObject({ status: 'denied', receiptId: expect.any(String) });
  expect(bare(result)).toEqual({
    isError: true,
    content: [{ type: 'text', text: expect.stringContaining('operator denied this call') }],
  });
  expect(sam.effects()).toBe(0);
});

test('a denial given while the caller is away is delivered once', async () => {
  const sam = await caller(MODERN_CLIENT, 'hasty');
  await sam.send();
  const { id } = await sam.decide('deny');

  expect(callOf(await sam.send())).toMatchObject({ id, status: 'denied' });
  expect(callOf(await sam.send()).status).toBe('awaiting_approval');
});

test('expiry ends the hold', async () => {
  const sam = await caller(MODERN_CLIENT, 'fleeting');
  const result = await sam.send();

  expect(callOf(result)).toMatchObject({ status: 'expired', receiptId: expect.any(String) });
  expect(result.isError).toBe(true);
  expect(sam.effects()).toBe(0);
});

test('another agent, user or tenant can neither wait on a call nor run it', async () => {
  const sam = await caller(OLD_CLIENT, 'hasty');
  await sam.send();
  const { id } = await sam.decide();

  for (const stranger of [
    await toolgate.as('agent', 'stranger', { tenant: 'hasty' }),
    await toolgate.as('agent', sam.args.to, { tenant: 'hasty', user: 'kim' }),
    await toolgate.as('agent', sam.args.to),
  ]) {
    const result = await (await connectClient(OLD_CLIENT, toolgate, stranger)).call('toolgate_wait', { callId: id });
    expect(result).toEqual({ isError: true, content: [{ type: 'text', text: expect.stringContaining('not_found') }] });
  }
  expect((await sam.agent.getCall(id)).status).toBe('approved');
});

test('the same action in another run needs an approval of its own', async () => {
  const sam = await caller(MODERN_CLIENT, 'hasty');
  const sendIn = async (run) =>
    callOf(await (await sam.connect({ 'Toolgate-Run': run })).call('mcp_fx_send', sam.args));
  const { id } = await sendIn('first');
  await sam.decide();

  expect((await sendIn('second')).status).toBe('awaiting_approval');
  expect(await sendIn('first')).toMatchObject({ id, status: 'succeeded' });
});

test('a worker with a higher fencing token takes over the held call that it repeats', async () => {
  const sam = await caller(MODERN_CLIENT, 'hasty');
  const sendWith = async (token) => {
    const params = { name: 'mcp_fx_send', arguments: sam.args, _meta: { 'toolgate/fencingToken': token } };
    return callOf((await rpc(toolgate, sam.agent, MODERN, 'tools/call', params)).result);
  };
  const { id } = await sendWith(1);
  expect(await sendWith(2)).toMatchObject({ id, status: 'awaiting_approval' });
  await sam.decide();

  await expect.poll(() => sendWith(2)).toMatchObject({ id, status: 'succeeded' });
  expect(sam.effects()).toBe(1);
});

test('a repeat does not join a held call whose key has been revoked', async () => {
  const sam = await caller(MODERN_CLIENT, 'hasty');
  const { id } = callOf(await sam.send());
  await toolgate.client(toolgate.admin.key, 'hasty').revokeKey(sam.agent.keyId);
  const again = await connectClient(
    MODERN_CLIENT,
    toolgate,
    await toolgate.as('agent', sam.args.to, { tenant: 'hasty' }),
  );
  const repeat = callOf(await again.call('mcp_fx_send', sam.args));

  expect(repeat.status).toBe('awaiting_approval');
  expect(repeat.id).not.toBe(id);
});
