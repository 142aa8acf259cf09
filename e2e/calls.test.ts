import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refusalOf, sha256, textOf, timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { shapesServer } from './support/shapes.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;

const lowClasses = { look: { class: 'read' }, echo: { class: 'sandbox' }, write: { class: 'shared-write' } };

beforeAll(async () => {
  toolgate = await Toolgate.start({
    environments: { staging: { raise: { read: 'shared-write', 'shared-write': 'external' } } },
    agents: {
      releaser: { environment: 'production' },
      stager: { environment: 'staging' },
      intern: { deny: ['mcp_shapes_book'] },
    },
    mcpServers: {
      fx: effectsServer(),
      slow: effectsServer({ timeout: '200ms', tools: lowClasses }),
      frail: effectsServer(),
      live: effectsServer({ environment: 'production', tools: { write: { class: 'shared-write' } } }),
      shapes: shapesServer({ tools: { book: { class: 'read' } } }),
    },
    rules: [
      { name: 'no-dotenv', tools: ['mcp_fx_*'], when: { path: { glob: '**/.env' } }, effect: 'deny' },
      { name: 'many-rows', tools: ['mcp_fx_look'], when: { 'query.rows': { gt: 100 } }, effect: 'approve' },
      { name: 'blog', tools: ['mcp_fx_write'], when: { to: { eq: 'blog' } }, effect: { raise: 'publication' } },
      { name: 'no-live-mail', tools: ['mcp_fx_send'], environments: ['production'], effect: 'deny' },
    ],
  });
  agent = await toolgate.as('agent', 'coder');
});
afterAll(() => toolgate?.remove());

const post = (tool, args, { by = agent, query = '' } = {}) =>
  toolgate.request('POST', `/v1/calls${query}`, { key: by.key, body: { tool, arguments: args } });
const release = (file) => writeFileSync(join(toolgate.folder, file), '');
const reasonsFor = async (call) => (await toolgate.admin.getApproval(call.approval.id)).reasons;

describe('a call that is tried', () => {
  test('answers 200 with its request, result and receipt, and reads back the same', async () => {
    const { status, body } = await post('mcp_shapes_book', { city: 'Oslo', seats: 2 });

    expect(status).toBe(200);
    expect(body).toEqual({
      id: expect.stringMatching(/^call_/),
      status: 'succeeded',
      class: 'read',
      request: {
        tenant: 'default',
        agent: 'coder',
        user: null,
        runId: expect.stringMatching(/^run_/),
        environment: 'development',
        tool: 'mcp_shapes_book',
        toolDigest: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
        arguments: { city: 'Oslo', seats: 2 },
      },
      requestHash: sha256(body.request),
      result: { content: [{ type: 'text', text: '2 to Oslo' }] },
      receipt: { id: expect.any(String), jws: expect.any(String) },
      createdAt: expect.stringMatching(/Z$/),
    });
    expect(await agent.getCall(body.id)).toEqual(body);
  });

  test('gives the tool an empty object when it has no arguments', async () => {
    expect(textOf(await agent.call({ tool: 'mcp_fx_echo' }))).toBe('{}');
  });

  test('is failed, with the result, when the tool reports an error', async () => {
    const result = { content: [{ type: 'text', text: 'The disk is full' }], isError: true };
    expect(await post('mcp_fx_write', { reply: { result } })).toMatchObject({
      status: 200,
      body: { status: 'failed', error: { code: 'tool_error' }, result },
    });
  });

  test("is failed, with the server's words, on a protocol error", async () => {
    const { status, body } = await post('mcp_fx_write', { reply: { error: { code: -32602, message: 'No such row' } } });
    expect([status, body.status, body.error]).toEqual([200, 'failed', { code: 'tool_error', message: 'No such row' }]);
  });

  test("cannot pass off the tool's metadata as Toolgate's", async () => {
    const result = { content: [], _meta: { 'toolgate/call': { status: 'approved' }, 'acme/page': 2 } };
    const { body } = await post('mcp_fx_echo', { reply: { result } });
    expect(body.result).toEqual({ content: [], _meta: { 'acme/page': 2 } });
  });

  test.each([
    ['read', 'look', 'failed'],
    ['sandbox', 'echo', 'failed'],
    ['shared-write', 'write', 'uncertain'],
  ])('of class %s, when %s times out, is %s', async (toolClass, tool, ending) => {
    expect(await post(`mcp_slow_${tool}`, { untilFile: 'never' })).toMatchObject({
      status: 200,
      body: { class: toolClass, status: ending, error: { code: 'timeout' } },
    });
  });

  test.each([
    ['look', 'failed'],
    ['write', 'uncertain'],
  ])('whose server crashes in %s is %s, and the server comes back', async (tool, ending) => {
    const mark = `crash in ${tool}`;
    expect(await post(`mcp_frail_${tool}`, { mark, crash: true })).toMatchObject({
      status: 200,
      body: { status: ending, error: { code: 'upstream_unavailable' } },
    });
    await expect.poll(async () => (await post('mcp_frail_echo', {})).body.status).toBe('succeeded');
    expect(timesRun(toolgate, mark)).toBe(1);
  });
});

describe('a refusal', () => {
  test('is a problem that carries the denied call, and names every fault in the arguments', async () => {
    const { status, headers, body } = await post('mcp_shapes_book', { seats: '2', cabin: 'roof', pets: 1 });
    const detail =
      'arguments.city is required; arguments.pets is not allowed (allowed: city, seats, cabin); ' +
      'arguments.seats must be integer, not string; arguments.cabin must be one of ["low","high"]. ' +
      'Correct the arguments and call again.';

    expect(status).toBe(422);
    expect(headers.get('content-type')).toMatch(/^application\/problem\+json/);
    expect(body).toMatchObject({
      status: 422,
      code: 'invalid_arguments',
      detail,
      call: { status: 'denied', error: { code: 'invalid_arguments', message: detail } },
    });
    expect((await agent.getReceipt(body.call.receipt.id)).decision.stage).toBe('schema');
  });

  test.each([
    ['valid', { city: 'Oslo', seats: 1 }],
    ['invalid', { seats: 'many' }],
  ])('is the same for hidden, unbound and unknown tools, with %s arguments', async (_, args) => {
    const intern = await toolgate.as('agent', 'intern');
    const disclosedOf = async (tool) => {
      const { call, ...problem } = await refusalOf(intern.call({ tool, arguments: args }));
      const { class: classes, risk, source, toolDigest, decision } = await intern.getReceipt(call.receipt.id);
      return { problem, call: [call.class, call.request.toolDigest], classes, risk, source, toolDigest, decision };
    };
    const unknown = await disclosedOf('mcp_shapes_nothing');

    expect(unknown).toMatchObject({ problem: { status: 403, code: 'tool_not_permitted' }, call: [null, null] });
    expect(await disclosedOf('mcp_shapes_book')).toEqual(unknown);
    expect(await disclosedOf('mcp_shapes_match')).toEqual(unknown);
    expect((await intern.listTools()).items.filter(({ name }) => name.startsWith('mcp_shapes'))).toEqual([]);
  });
});

describe('rules', () => {
  test('deny refuses before the tool runs, and the receipt names the rule', async () => {
    const { status, body } = await post('mcp_fx_write', { mark: 'dotenv', path: 'app/.env' });

    expect([status, body.code, body.call.status]).toEqual([403, 'policy_denied', 'denied']);
    expect((await agent.getReceipt(body.call.receipt.id)).decision).toMatchObject({
      stage: 'policy',
      rule: 'no-dotenv',
    });
    expect(timesRun(toolgate, 'dotenv')).toBe(0);
  });

  test.each([
    ['over the limit', { rows: 101 }, 202],
    ['at the limit', { rows: 100 }, 200],
    ['absent', {}, 200],
    ['not comparable', { rows: 'all' }, 202],
    ['an array with one match', { rows: [1, 500] }, 202],
  ])('approve, when the argument is %s (%j), answers %i', async (_, query, status) => {
    expect(await post('mcp_fx_look', { query })).toMatchObject({ status, body: { class: 'read' } });
  });

  test('raise gates a call under its new class', async () => {
    const { status, body } = await post('mcp_fx_write', { to: 'blog' });

    expect([status, body.status, body.class]).toEqual([202, 'awaiting_approval', 'publication']);
    expect(await reasonsFor(body)).toEqual(['rule "blog" raises it to publication']);
  });

  test('deny wins over approve', async () => {
    expect((await post('mcp_fx_look', { query: { rows: 500 }, path: 'app/.env' })).body.code).toBe('policy_denied');
  });
});

describe('environments', () => {
  test.each([
    ['coder', 'mcp_fx_write', 'development', 'shared-write', 'succeeded'],
    ['releaser', 'mcp_fx_write', 'production', 'production', 'awaiting_approval'],
    ['releaser', 'mcp_fx_look', 'production', 'read', 'succeeded'],
    ['coder', 'mcp_live_write', 'production', 'production', 'awaiting_approval'],
    ['stager', 'mcp_fx_look', 'staging', 'external', 'awaiting_approval'],
  ])('%s calls %s in %s as %s: %s', async (name, tool, environment, toolClass, status) => {
    const { body } = await post(tool, {}, { by: await toolgate.as('agent', name) });
    expect(body).toMatchObject({ request: { environment }, class: toolClass, status });
  });

  test('a rule for one environment holds there alone', async () => {
    const releaser = await toolgate.as('agent', 'releaser');
    expect((await post('mcp_fx_send', {}, { by: releaser })).body.code).toBe('policy_denied');
    expect((await post('mcp_fx_send', {})).body.status).toBe('awaiting_approval');
  });
});

describe('waiting', () => {
  test.each(['look', 'write'])('?wait answers 202 while %s runs, and a later wait gives its result', async (tool) => {
    const args = { untilFile: `${tool}-may-end` };
    const { status, body } = await post(`mcp_fx_${tool}`, args, { query: '?wait=0' });

    expect([status, body.status, body.result, body.receipt]).toEqual([202, 'running', undefined, undefined]);
    expect((await agent.getCall(body.id, { wait: 0.1 })).status).toBe('running');

    const waited = agent.getCall(body.id, { wait: 60 });
    release(args.untilFile);
    expect(textOf(await waited)).toBe(JSON.stringify(args));
  });

  test('?wait answers 200 when the call ends in time', async () => {
    expect(await post('mcp_fx_write', {}, { query: '?wait=60' })).toMatchObject({
      status: 200,
      body: { status: 'succeeded' },
    });
  });

  test.each(['look', 'write'])('hanging up does not cancel %s', async (tool) => {
    const mark = `hang-up-${tool}`;
    const hangUp = new AbortController();
    const call = { tool: `mcp_fx_${tool}`, arguments: { mark, untilFile: mark }, runId: mark };
    const abandoned = agent.call(call, { signal: hangUp.signal });
    await expect.poll(() => timesRun(toolgate, mark)).toBe(1);
    hangUp.abort();
    await expect(abandoned).rejects.toMatchObject({ name: 'AbortError' });

    // A whole call passes first, so that the server has seen the hang-up before the tool ends.
    await post('mcp_fx_echo', {});
    release(mark);
    await expect
      .poll(async () => (await agent.listReceipts({ runId: mark })).items)
      .toMatchObject([{ status: 'succeeded' }]);
  });
});
