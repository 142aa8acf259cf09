import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refusalOf, timesRun } from './support/answers.js';
import { effectsServer } from './support/effects.js';
import { Toolgate } from './support/toolgate.js';

let toolgate;
let agent;
let approver;

beforeAll(async () => {
  toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } });
  agent = await toolgate.as('agent', 'coder');
  approver = await toolgate.as('approver', 'alex');
});
afterAll(() => toolgate?.remove());

const echo = (by, runId) => by.call({ tool: 'mcp_fx_echo', runId });
const runOf = async (by, runId) => (await echo(by, runId)).request.runId;

describe('a named run', () => {
  test.each(['job-1', 'a/b?c#d %2F', '仕事 🙂'])('%s is made by its first call', async (id) => {
    expect((await refusalOf(agent.getRun(id))).code).toBe('not_found');
    expect(await runOf(agent, id)).toBe(id);
    expect(await agent.getRun(id)).toMatchObject({
      id,
      tenant: 'default',
      agent: 'coder',
      user: null,
      standing: false,
      closedAt: null,
    });
  });

  test('is made once by simultaneous first calls', async () => {
    const calls = await Promise.all(Array.from({ length: 20 }, () => echo(agent, 'rush')));
    expect(calls.map(({ status }) => status)).toEqual(Array(20).fill('succeeded'));
    expect((await approver.getRun('rush')).agent).toBe('coder');
  });

  test('takes no call once its agent has closed it, and closing again changes nothing', async () => {
    await echo(agent, 'done');
    const closed = await agent.closeRun('done');

    expect(closed.closedAt).toMatch(/Z$/);
    expect(await refusalOf(echo(agent, 'done'))).toMatchObject({
      code: 'tool_not_permitted',
      detail: 'The run of this call has been closed. Call again in another run.',
    });
    expect(await agent.closeRun('done')).toEqual(closed);
  });

  test('does not run a held call that is approved after the run is closed', async () => {
    const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { mark: 'late' }, runId: 'late' });
    await agent.closeRun('late');
    await toolgate.decide(held);

    expect(await agent.ended(held)).toMatchObject({ status: 'denied', error: { code: 'tool_not_permitted' } });
    expect(timesRun(toolgate, 'late')).toBe(0);
  });
});

describe('a standing run', () => {
  test("is one for all of a caller's keys, and another for another user or agent", async () => {
    const callers = await Promise.all([
      toolgate.as('agent', 'writer'),
      toolgate.as('agent', 'writer'),
      toolgate.as('agent', 'writer', { user: 'sam' }),
      toolgate.as('agent', 'reader'),
    ]);
    const ids = await Promise.all(callers.map((caller) => runOf(caller)));

    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
    expect(await callers[2].getRun(ids[2])).toMatchObject({ standing: true, agent: 'writer', user: 'sam' });
  });

  test('takes an approver to close, and is then replaced', async () => {
    const id = await runOf(agent);
    expect((await refusalOf(agent.closeRun(id))).code).toBe('forbidden');
    expect(await runOf(agent)).toBe(id);

    await approver.closeRun(id);
    const next = await runOf(agent);
    expect(next).not.toBe(id);
    expect(await agent.getRun(next)).toMatchObject({ standing: true, closedAt: null });
  });
});

describe('runs are per caller', () => {
  test("an agent neither reads nor closes another caller's run", async () => {
    await echo(agent, 'private');
    for (const other of [await toolgate.as('agent', 'rival'), await toolgate.as('agent', 'coder', { user: 'sam' })]) {
      expect((await refusalOf(other.getRun('private', { agent: 'coder' }))).code).toBe('not_found');
      expect((await refusalOf(other.closeRun('private', { agent: 'coder' }))).code).toBe('not_found');
    }
    expect((await agent.getRun('private')).closedAt).toBeNull();
  });

  test('callers may use one name, and an approver says whose run it closes', async () => {
    const forSam = await toolgate.as('agent', 'coder', { user: 'sam' });
    const rival = await toolgate.as('agent', 'rival');
    await Promise.all([agent, forSam, rival].map((caller) => echo(caller, 'shared')));

    expect((await refusalOf(approver.closeRun('shared'))).code).toBe('invalid_request');
    expect(await approver.getRun('shared', { agent: 'coder' })).toMatchObject({ agent: 'coder', user: null });
    await approver.closeRun('shared', { agent: 'coder', user: 'sam' });

    expect((await refusalOf(echo(forSam, 'shared'))).code).toBe('tool_not_permitted');
    expect((await echo(agent, 'shared')).status).toBe('succeeded');
    expect((await echo(rival, 'shared')).status).toBe('succeeded');
  });
});
