import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { refusalOf, timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { connectClient, OLD_CLIENT } from './support/mcp-clients.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agents = 0;

beforeAll(async () => {
  const labelled = {
    echo: { class: 'read', labels: ['untrusted'] },
    look: { class: 'read', labels: ['private'] },
    write: { class: 'read', labels: ['outbound'] },
  };
  toolgate = await Toolgate.start({
    mcpServers: { fx: effectsServer(), web: effectsServer({ tools: labelled }), frail: effectsServer() },
    approvals: { auto: [{ name: 'any-web', tools: ['mcp_web_*'] }] },
  });
});
afterAll(() => toolgate?.remove());

/** An entry for the length of the test, and a new agent that it alone covers. */
async function limited(kind, entry, user) {
  const name = `agent-${agents++}`;
  await toolgate.admin.putConfig(kind, name, { agents: [`${name}*`], ...entry });
  onTestFinished(() => toolgate.admin.deleteConfig(kind, name));
  const used = async () => (await toolgate.admin.listBudgets()).items.find(({ budget }) => budget === name)?.used;
  return Object.assign(await toolgate.as('agent', name, { user }), { name, used });
}

const call = (agent, tool, args, extra, options) =>
  agent.call({ tool: `mcp_${tool}`, arguments: args, ...extra }, options);
const outcomeOf = (promise) =>
  promise.then(
    ({ status }) => status,
    ({ code }) => code,
  );
const count = (outcomes, wanted) => outcomes.filter((outcome) => outcome === wanted).length;

describe('budgets', () => {
  test('parallel calls cannot overspend', async () => {
    const agent = await limited('budgets', { cost: { argument: 'cost' }, limit: 1, per: 'ever' });
    const outcomes = await Promise.all(
      Array.from({ length: 40 }, () => outcomeOf(call(agent, 'fx_look', { cost: 0.1, mark: 'rush', delayMs: 50 }))),
    );

    expect([count(outcomes, 'succeeded'), count(outcomes, 'budget_exhausted')]).toEqual([10, 30]);
    expect([timesRun(toolgate, 'rush'), await agent.used()]).toEqual([10, 1]);
  });

  test('a refusal says when to come back, has a receipt, and leaves its idempotency key unused', async () => {
    const agent = await limited('budgets', { cost: { fixed: 2 }, limit: 1, per: 'month' });
    const send = () => call(agent, 'fx_write', { mark: 'keyed' }, {}, { idempotencyKey: 'k' });
    const refusal = await send().catch((error) => error);

    expect(refusal).toMatchObject({ status: 429, call: { status: 'denied', receipt: { id: expect.any(String) } } });
    expect(refusal.call.error.retryAt).toMatch(/-01T00:00:00.000Z$/);
    expect(
      Math.abs(Date.now() + refusal.retryAfterSeconds * 1000 - Date.parse(refusal.call.error.retryAt)),
    ).toBeLessThan(60_000);
    await toolgate.admin.putConfig('budgets', agent.name, { agents: [agent.name], cost: 2, limit: 2, per: 'month' });
    expect([(await send()).status, (await send()).status, timesRun(toolgate, 'keyed')]).toEqual([
      'succeeded',
      'succeeded',
      1,
    ]);
  });

  test('a call that the tool refuses is free', async () => {
    const agent = await limited('budgets', { cost: 5, limit: 5, per: 'ever' });
    for (const reply of [{ error: { code: 1, message: 'no' } }, { result: { content: [], isError: true } }]) {
      const { status, receipt } = await call(agent, 'fx_write', { reply });
      expect([status, (await agent.getReceipt(receipt.id)).usage.cost, await agent.used()]).toEqual(['failed', 0, 0]);
    }
  });

  test.for([
    [true, 5],
    [false, 0],
  ])('an uncertain call keeps its reservation; settled with happened %s, it costs %i', async ([happened, cost]) => {
    const agent = await limited('budgets', { cost: 5, limit: 5, per: 'ever' });
    const running = await call(agent, 'fx_write', { mark: agent.name, untilFile: 'never' }, {}, { wait: 0 });
    await expect.poll(() => timesRun(toolgate, agent.name)).toBe(1);
    expect([(await agent.cancelCall(running.id)).status, await agent.used()]).toEqual(['uncertain', 5]);
    expect(await outcomeOf(call(agent, 'fx_echo'))).toBe('budget_exhausted');

    await toolgate.admin.resolveCall(running.id, { happened });
    expect(await agent.used()).toBe(cost);
  });

  test('reported usage takes the place of the reservation, unless it is unsound', async () => {
    const agent = await limited('budgets', {
      cost: { usage: 'structuredContent.tokens', reserve: 100 },
      limit: 250,
      per: 'ever',
    });
    const use = (tokens, extra) =>
      call(agent, 'fx_look', { reply: { result: { content: [], structuredContent: { tokens } } }, ...extra });
    const slow = use(7, { untilFile: 'used' });
    await expect.poll(agent.used).toBe(100);
    writeFileSync(join(toolgate.folder, 'used'), '');
    expect([(await agent.getReceipt((await slow).receipt.id)).usage.cost, await agent.used()]).toEqual([7, 7]);

    await use(-50);
    await use('many');
    expect([await agent.used(), await outcomeOf(use(1))]).toEqual([207, 'budget_exhausted']);
  });

  test('usage counts even if its result is withheld', async () => {
    const agent = await limited('budgets', {
      cost: { usage: 'structuredContent.tokens', reserve: 1 },
      limit: 9,
      per: 'ever',
    });
    const { error } = await call(agent, 'fx_look', {
      reply: { result: { content: 'no list', structuredContent: { tokens: 50 } } },
    });
    expect([error.code, await agent.used()]).toEqual(['invalid_result', 50]);
  });

  test('a call that one budget refuses takes nothing from another', async () => {
    const agent = await limited('budgets', { cost: 1, limit: 10, per: 'ever' });
    await limited('budgets', { agents: [agent.name], cost: 1, limit: 1, per: 'ever' });
    expect([await outcomeOf(call(agent, 'fx_echo')), await outcomeOf(call(agent, 'fx_echo'))]).toEqual([
      'succeeded',
      'budget_exhausted',
    ]);
    expect(await agent.used()).toBe(1);
  });

  test('a held call is checked again as it runs', async () => {
    const agent = await limited('budgets', { cost: 1, limit: 1, per: 'ever' });
    const held = await call(agent, 'fx_pay', { mark: 'late' });
    await call(agent, 'fx_echo');
    await toolgate.decide(held);
    expect([(await agent.ended(held)).error.code, timesRun(toolgate, 'late')]).toEqual(['budget_exhausted', 0]);
  });
});

describe.for([
  ['budgets', { cost: 1, limit: 1, per: 'ever' }],
  ['rateLimits', { limit: 1, per: 'day' }],
])('%s', ([kind, entry]) => {
  test.for([
    ['tenant', []],
    ['agent', ['agent']],
    ['user', ['user']],
    ['tool', ['tool']],
    ['run', ['agent', 'user', 'run']],
  ])('by %s are counted apart for another %j', async ([by, apart]) => {
    const agent = await limited(kind, { ...entry, by }, 'sam');
    await call(agent, 'fx_echo', {}, { runId: 'a' });
    const others = {
      agent: async () =>
        call(await toolgate.as('agent', `${agent.name}-b`, { user: 'sam' }), 'fx_echo', {}, { runId: 'a' }),
      user: async () => call(await toolgate.as('agent', agent.name, { user: 'kim' }), 'fx_echo', {}, { runId: 'a' }),
      run: () => call(agent, 'fx_echo', {}, { runId: 'b' }),
      tool: () => call(agent, 'fx_look', {}, { runId: 'a' }),
    };
    const passed = [];
    for (const [name, other] of Object.entries(others))
      if ((await outcomeOf(other())) === 'succeeded') passed.push(name);
    expect(passed).toEqual(apart);
  });
});

describe('rate limits', () => {
  test('let exactly so many through, and the rest make no call', async () => {
    const agent = await limited('rateLimits', { limit: 10, per: 'hour' });
    const outcomes = await Promise.all(Array.from({ length: 40 }, () => outcomeOf(call(agent, 'fx_echo'))));
    const refusal = await call(agent, 'fx_echo').catch((error) => error);

    expect([count(outcomes, 'succeeded'), count(outcomes, 'rate_limited')]).toEqual([10, 30]);
    expect([refusal.status, refusal.call, Math.round(refusal.retryAfterSeconds / 600)]).toEqual([429, undefined, 6]);
    expect((await agent.listReceipts()).items).toHaveLength(10);
  });

  test('open again when their window ends', async () => {
    const agent = await limited('rateLimits', { limit: 1, per: 'second' });
    await expect.poll(() => outcomeOf(call(agent, 'fx_echo')), { interval: 1 }).toBe('rate_limited');
    await expect.poll(() => outcomeOf(call(agent, 'fx_echo'))).toBe('succeeded');
  });

  test("an agent past its own limit uses none of the others', and a repeat by key counts once", async () => {
    const greedy = await limited('rateLimits', { limit: 3, per: 'hour' });
    await limited('rateLimits', { agents: [greedy.name], limit: 1, per: 'hour' });
    const quiet = await toolgate.as('agent', `${greedy.name}-quiet`);
    await Promise.all(Array.from({ length: 10 }, () => outcomeOf(call(greedy, 'fx_echo'))));

    const outcomes = [];
    for (const idempotencyKey of ['a', 'a', 'b', 'c', 'a'])
      outcomes.push(await outcomeOf(call(quiet, 'fx_echo', {}, {}, { idempotencyKey })));
    expect(outcomes).toEqual(['succeeded', 'succeeded', 'succeeded', 'rate_limited', 'succeeded']);
  });
});

test.for([
  ['agent', 'rogue', 'succeeded', 'tool_not_permitted'],
  ['tool', 'mcp_frail_send', 'succeeded', 'succeeded'],
  ['server', 'frail', 'tool_not_permitted', 'succeeded'],
])(
  'one command suspends the %s %s, its held call too, and one resumes it',
  async ([kind, name, sameServer, sameAgent]) => {
    const [rogue, other] = [await toolgate.as('agent', 'rogue'), await toolgate.as('agent', 'other')];
    const held = await call(rogue, 'frail_send', { mark: kind });
    expect((await toolgate.cli(['suspend', kind, name, '--reason', 'incident 7'])).code).toBe(0);

    expect(await refusalOf(call(rogue, 'frail_send'))).toMatchObject({
      code: 'tool_not_permitted',
      detail: expect.stringContaining('incident 7'),
    });
    expect((await rogue.listTools()).items.map((tool) => tool.name)).not.toContain('mcp_frail_send');
    expect([await outcomeOf(call(other, 'frail_echo')), await outcomeOf(call(rogue, 'fx_echo'))]).toEqual([
      sameServer,
      sameAgent,
    ]);
    await toolgate.decide(held);
    expect([(await rogue.ended(held)).status, timesRun(toolgate, kind)]).toEqual(['denied', 0]);

    await toolgate.cli(['resume', kind, name]);
    expect((await call(rogue, 'frail_send')).status).toBe('awaiting_approval');
  },
);

describe('run labels', () => {
  let agent;
  beforeAll(async () => void (agent = await toolgate.as('agent', 'researcher')));
  const inRun = (runId, tool, args, options) => call(agent, `web_${tool}`, args, { runId }, options);

  test('after untrusted and private results, an outbound call takes a person, who sees the calls that caused it', async () => {
    const page = await inRun('both', 'echo');
    expect(await inRun('both', 'write')).toMatchObject({ status: 'succeeded', class: 'read' });
    const record = await inRun('both', 'look');
    const held = await inRun('both', 'write', { mark: 'leak' });

    expect([held.status, held.class]).toEqual(['awaiting_approval', 'external']);
    expect((await toolgate.admin.getApproval(held.approval.id)).reasons.join()).toMatch(
      new RegExp(`${page.id}.*${record.id}`),
    );
    expect((await agent.getRun('both')).labels).toEqual(['private', 'untrusted']);
    expect((await agent.getReceipt(page.receipt.id)).labels).toEqual(['untrusted']);
    expect([(await inRun('both', 'look')).status, (await inRun('clean', 'write')).status]).toEqual([
      'succeeded',
      'succeeded',
    ]);
    await toolgate.decide(held);
    expect([(await agent.ended(held)).status, timesRun(toolgate, 'leak')]).toEqual(['succeeded', 1]);
  });

  test('a route that is added while labels hold a call must be met too', async () => {
    await Promise.all(['echo', 'look'].map((tool) => inRun('routed', tool)));
    const held = await inRun('routed', 'write');
    await toolgate.admin.putConfig('routes', 'late', { classes: ['external'], count: 2 });
    onTestFinished(() => toolgate.admin.deleteConfig('routes', 'late'));
    await toolgate.decide(held);
    expect((await agent.ended(held)).error.code).toBe('policy_denied');
  });

  test("a model cannot fetch another run's result, which would come without its label", async () => {
    const { id } = await inRun('source', 'look');
    const waitIn = async (headers) =>
      (await connectClient(OLD_CLIENT, toolgate, agent, headers)).call('toolgate_wait', { callId: id });
    const results = [
      await waitIn({ 'toolgate-run': 'source' }),
      await waitIn({ 'toolgate-run': 'other' }),
      await waitIn({}),
    ];
    expect(results.map(({ isError = false }) => isError)).toEqual([false, true, true]);
  });

  test('a read that labels have raised is not made uncertain by that', async () => {
    await Promise.all(['echo', 'look'].map((tool) => inRun('raised', tool)));
    const held = await inRun('raised', 'write', { mark: 'raised', untilFile: 'never' });
    await toolgate.decide(held);
    await expect.poll(() => timesRun(toolgate, 'raised')).toBe(1);
    expect((await agent.cancelCall(held.id)).status).toBe('cancelled');
  });

  test("a label is stored before a tool's first words are released, and not for a call that was refused", async () => {
    await call(agent, 'fx_echo', {}, { runId: 'refused', fencingToken: 1 });
    await refusalOf(inRun('refused', 'look'));
    expect((await agent.getRun('refused')).labels).toEqual([]);

    const stream = await agent.events();
    await inRun('progress', 'echo', { progress: 'words', untilFile: 'never' }, { wait: 0 });
    for await (const { type } of stream) if (type === 'ContentDelta') break;
    expect((await agent.getRun('progress')).labels).toEqual(['untrusted']);
  });
});
