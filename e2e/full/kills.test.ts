import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Crowd, seeded } from '../support/crowd.js';
import { effectsServer } from '../support/effects.js';
import { Toolgate } from '../support/toolgate.js';

const KILLS = Number(process.env.TOOLGATE_FAULT_KILLS ?? 6);
const SEED = Number(process.env.TOOLGATE_FAULT_SEED ?? 1);

test(
  `${KILLS} kills at random moments repeat no effect and lose no receipt`,
  async ({ annotate }) => {
    const toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } });
    onTestFinished(() => toolgate.remove());
    const crowd = new Crowd(toolgate, await toolgate.as('agent', 'coder'), SEED);
    const random = seeded(SEED);
    for (let kill = 0; kill < KILLS; kill++) {
      await crowd.progress(1);
      await sleep(random() * 700);
      await toolgate.restart({ signal: 'SIGKILL' });
    }
    const calls = await crowd.stopAndAudit();

    const uncertain = calls.filter(({ status }) => status === 'uncertain').length;
    const paid = calls.filter(({ status, approval }) => status === 'succeeded' && approval).length;
    await annotate(`${calls.length} calls, ${uncertain} uncertain, ${paid} approved and run`);
    expect(uncertain, 'the kills hit calls under way').toBeGreaterThan(0);
    expect(paid).toBeGreaterThan(0);
  },
  120_000 + KILLS * 30_000,
);
