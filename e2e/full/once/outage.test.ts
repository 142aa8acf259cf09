import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refusalOf, timesRun } from '../../support/answers.js';
import { effectsServer } from '../../support/effects.js';
import { verify } from '../../support/log.js';
import { startPostgres } from '../../support/postgres.js';
import { postgresBin } from '../../support/programs.js';
import { Toolgate } from '../../support/toolgate.js';

describe.skipIf(!postgresBin)('with Postgres stopped', () => {
  let postgres;
  let toolgate;
  let agent;

  beforeAll(async () => {
    postgres = await startPostgres();
    toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } }, { TOOLGATE_DATABASE_URL: postgres.url });
    agent = await toolgate.as('agent', 'coder');
  });
  afterAll(async () => {
    await toolgate?.remove();
    await postgres?.remove();
  });

  const readiness = async () => (await toolgate.request('GET', '/readyz')).status;

  // The second is longer than a heartbeat lasts.
  test.each([0, 11_000])(
    'nothing starts, nothing is released, and service returns by itself (%i ms more)',
    async (ms) => {
      const write = (mark, extra) =>
        agent.call({ tool: 'mcp_fx_write', arguments: { mark, ...extra } }, { idempotencyKey: mark });
      const held = await agent.call({ tool: 'mcp_fx_pay', arguments: { mark: `held ${ms}` } });
      const underWay = write(`running ${ms}`, { untilFile: `go ${ms}` });
      await expect.poll(() => timesRun(toolgate, `running ${ms}`)).toBe(1);

      await postgres.stop();
      expect(await refusalOf(write(`new ${ms}`))).toMatchObject({ status: 503, code: 'unavailable' });
      await expect.poll(readiness).toBe(503);
      expect((await refusalOf(agent.call({ tool: 'mcp_fx_look', arguments: { mark: `new ${ms}` } }))).status).toBe(503);
      writeFileSync(join(toolgate.folder, `go ${ms}`), '');
      const open = await underWay;
      expect([open.status, open.result, open.receipt]).toEqual(['running', undefined, undefined]);
      await sleep(ms);
      expect(timesRun(toolgate, `new ${ms}`)).toBe(0);

      await postgres.start();
      await expect.poll(readiness).toBe(200);
      expect((await agent.ended(open)).status).toBe('succeeded');
      expect((await write(`new ${ms}`)).status).toBe('succeeded');
      await toolgate.decide(held);
      expect((await agent.ended(held)).status).toBe('succeeded');
      expect(['held', 'running', 'new'].map((mark) => timesRun(toolgate, `${mark} ${ms}`))).toEqual([1, 1, 1]);
      expect((await verify(toolgate)).code).toBe(0);
    },
  );
});
