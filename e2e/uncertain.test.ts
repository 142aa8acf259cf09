import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeJwt } from 'jose';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { refusalOf } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { exportOf, verify } from './support/log.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;
let approver;

const effectsOf = (id) => toolgate.effects().filter((effect) => effect.id === id);
/** The tool does not answer until `release(id)`. */
const stuck = (tool, id, extra) => ({ tool, arguments: { id, untilFile: id }, ...extra });
const release = (id) => writeFileSync(join(toolgate.folder, id), '');

async function running(tool, id) {
  const call = await agent.call(stuck(tool, id), { wait: 0 });
  await expect.poll(() => effectsOf(id)).toHaveLength(1);
  return call;
}

beforeAll(async () => {
  toolgate = await Toolgate.start({
    mcpServers: {
      fx: effectsServer(),
      slow: effectsServer({ timeout: '300ms' }),
      lenient: effectsServer({ timeout: '300ms', tools: { write: { class: 'shared-write', onUncertain: 'warn' } } }),
    },
  });
  agent = await toolgate.as('agent', 'coder');
  approver = await toolgate.as('approver', 'alex');
  await toolgate.admin.putSecret('token', 'late-but-secret');
});
afterAll(() => toolgate?.remove());

describe('an uncertain call', () => {
  test('blocks the same action in any run until an approver settles it, once', async () => {
    const first = await agent.call(stuck('mcp_slow_write', 'blocks'));
    expect(first).toMatchObject({ status: 'uncertain', error: { code: 'timeout' } });
    const refusal = await refusalOf(agent.call(stuck('mcp_slow_write', 'blocks', { runId: 'another' })));
    expect(refusal).toMatchObject({
      status: 409,
      code: 'uncertain_unresolved',
      detail: expect.stringContaining(first.id),
    });
    expect(effectsOf('blocks')).toHaveLength(1);
    expect((await agent.call({ tool: 'mcp_fx_write', arguments: { id: 'other' } })).status).toBe('succeeded');
    expect((await (await toolgate.as('agent', 'other')).call(stuck('mcp_slow_write', 'blocks'))).status).toBe(
      'uncertain',
    );

    expect((await refusalOf(agent.resolveCall(first.id, { happened: false }))).code).toBe('forbidden');
    const attempts = await Promise.allSettled(
      Array.from({ length: 10 }, () => approver.resolveCall(first.id, { happened: false, note: 'not in the books' })),
    );
    expect(attempts.map(({ value, reason }) => value?.status ?? reason.code).toSorted()).toEqual([
      ...Array(9).fill('already_decided'),
      'uncertain',
    ]);
    expect(await agent.getCall(first.id)).toMatchObject({
      receipt: first.receipt,
      resolution: { happened: false, note: 'not in the books', by: 'alex', via: approver.keyId },
    });
    expect((await exportOf(toolgate.admin)).entries.filter(({ kind }) => kind === 'resolution')).toMatchObject([
      { callId: first.id, happened: false, by: 'alex' },
    ]);
    expect((await agent.call(stuck('mcp_slow_write', 'blocks'))).status).toBe('uncertain');
    expect(effectsOf('blocks')).toHaveLength(3);
  });

  test('blocks a twin that was held before it, when that one is approved', async () => {
    const [first, twin] = [
      await agent.call(stuck('mcp_slow_pay', 'twin')),
      await agent.call(stuck('mcp_slow_pay', 'twin')),
    ];
    await toolgate.decide(first);
    expect((await agent.ended(first)).status).toBe('uncertain');
    await toolgate.decide(twin);
    expect(await agent.ended(twin)).toMatchObject({ status: 'denied', error: { code: 'uncertain_unresolved' } });
    expect(effectsOf('twin')).toHaveLength(1);
  });

  test('only warns under onUncertain: warn', async () => {
    const first = await agent.call(stuck('mcp_lenient_write', 'warn'));
    expect(first.warning).toBeUndefined();
    expect((await agent.call(stuck('mcp_lenient_write', 'warn'))).warning).toBe(
      `The same action, ${first.id}, may already have happened.`,
    );
    expect(effectsOf('warn')).toHaveLength(2);
  });

  test('keeps a late answer as evidence, sanitized and logged, and stays uncertain', async () => {
    const reply = { result: { content: [{ type: 'text', text: 'paid with late-but-secret' }] } };
    const call = await agent.call({ tool: 'mcp_slow_write', arguments: { untilFile: 'late', reply } });
    release('late');
    await expect
      .poll(async () => (await approver.getCall(call.id)).lateAnswer)
      .toMatchObject({ status: 'succeeded', result: { content: [{ text: 'paid with [redacted secret:token]' }] } });
    expect(await approver.getCall(call.id)).toMatchObject({ status: 'uncertain', receipt: call.receipt });
    expect((await exportOf(toolgate.admin)).entries.at(-1)).toMatchObject({
      kind: 'late-answer',
      callId: call.id,
      resultHash: expect.stringMatching(/^sha256:/),
    });

    expect((await toolgate.cli(['resolve'])).stdout).toContain(call.id);
    expect(await toolgate.cli(['resolve', call.id])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('paid with [redacted'),
    });
    expect(await toolgate.cli(['resolve', call.id, '--happened'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Settled ${call.id}: it happened.`),
    });
    expect((await toolgate.cli(['resolve'])).stdout).not.toContain(call.id);
  });

  test('is the only kind that can be settled', async () => {
    const { id } = await agent.call({ tool: 'mcp_fx_echo' });
    expect(await refusalOf(approver.resolveCall(id, { happened: true }))).toMatchObject({
      code: 'already_decided',
      detail: expect.stringContaining('succeeded'),
    });
  });
});

describe('cancelling', () => {
  test('ends a call that awaits approval, which can then not be approved', async () => {
    const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { id: 'pending' } });
    expect(await agent.cancelCall(held.id)).toMatchObject({ status: 'cancelled', receipt: expect.anything() });
    expect((await refusalOf(toolgate.decide(held))).code).toBe('already_decided');
    expect((await approver.getApproval(held.approval.id)).status).toBe('cancelled');
    expect(effectsOf('pending')).toEqual([]);
  });

  test('ends an approved call whose MCP caller has gone', async () => {
    const leaving = new AbortController();
    const request = fetch(`${toolgate.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${agent.key}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        'toolgate-run': 'gone',
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'mcp_fx_pay', arguments: { id: 'approved' } },
      }),
      signal: leaving.signal,
    }).catch(() => {});
    const heldCalls = async () => (await agent.listCalls({ runId: 'gone' })).items;
    await expect.poll(heldCalls).toHaveLength(1);
    leaving.abort();
    await request;
    const [held] = await heldCalls();
    await toolgate.decide(held);
    expect((await agent.getCall(held.id)).status).toBe('approved');
    expect((await approver.cancelCall(held.id)).status).toBe('cancelled');
    expect(effectsOf('approved')).toEqual([]);
  });

  test('a running read is cancelled; a running write is uncertain, and its answer is still kept', async () => {
    expect((await agent.cancelCall((await running('mcp_fx_look', 'read')).id)).status).toBe('cancelled');
    const { id } = await running('mcp_fx_write', 'write');
    expect((await refusalOf((await toolgate.as('agent', 'other')).cancelCall(id))).code).toBe('not_found');
    expect((await agent.cancelCall(id)).status).toBe('uncertain');
    release('write');
    await expect.poll(async () => (await agent.getCall(id)).lateAnswer?.status).toBe('succeeded');
  });

  test('leaves a call that has ended as it is', async () => {
    const call = await agent.call({ tool: 'mcp_fx_echo' });
    expect(await agent.cancelCall(call.id)).toEqual(call);
  });
});

describe('when the server stops', () => {
  test('SIGTERM lets a running call finish and answer, and takes no new one', async () => {
    const answer = agent.call(stuck('mcp_fx_write', 'drain'));
    await expect.poll(() => effectsOf('drain')).toHaveLength(1);
    const exit = toolgate.process.stop();
    await expect.poll(async () => (await toolgate.request('GET', '/readyz')).status).toBe(503);
    expect(await refusalOf(agent.call({ tool: 'mcp_fx_write', arguments: { id: 'too late' } }))).toMatchObject({
      status: 503,
      code: 'unavailable',
    });
    release('drain');
    expect((await answer).status).toBe('succeeded');
    expect(await exit).toBe(0);
    expect(effectsOf('too late')).toEqual([]);
    await toolgate.restart();
  });

  test('after kill -9, each running call ends with its one receipt, and a write is not sent again', async () => {
    const calls = [await running('mcp_fx_write', 'killed write'), await running('mcp_fx_look', 'killed read')];
    await toolgate.restart({ signal: 'SIGKILL' });
    // The embedded store has no other owner to wait for, so they have ended by the time that it is ready.
    const [write, read] = await Promise.all(
      calls.map(({ id }) => agent.getCall(id, { wait: inject('store') === 'embedded' ? 0 : 60 })),
    );
    expect([write.status, read.status]).toEqual(['uncertain', 'failed']);
    expect(decodeJwt(write.receipt.jws)).toMatchObject({
      callId: write.id,
      status: 'uncertain',
      requestHash: write.requestHash,
      keyId: agent.keyId,
    });
    expect((await refusalOf(agent.call(stuck('mcp_fx_write', 'killed write')))).code).toBe('uncertain_unresolved');
    expect(effectsOf('killed write')).toHaveLength(1);
    expect(
      (await exportOf(toolgate.admin)).entries.filter(({ kind, callId }) => kind === 'call' && callId === write.id),
    ).toHaveLength(1);
    expect((await verify(toolgate)).code).toBe(0);
  });
});
