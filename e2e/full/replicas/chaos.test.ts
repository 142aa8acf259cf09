import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../support/cluster.js';
import { Crowd } from '../../support/crowd.js';
import { effectsServer } from '../../support/effects.js';
import { startPostgres } from '../../support/postgres.js';
import { startRedis } from '../../support/redis.js';
import { Toolgate } from '../../support/toolgate.js';

const SEED = Number(process.env.TOOLGATE_FAULT_SEED ?? 1);

test('killing each replica, flushing Redis and restarting Postgres repeats no effect and loses no receipt', async ({
  annotate,
}) => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  onTestFinished(() => Promise.all([postgres.remove(), redis.stop()]));
  const env = { TOOLGATE_DATABASE_URL: postgres.url, TOOLGATE_REDIS_URL: redis.url };
  const toolgate = await Toolgate.start({ mcpServers: { fx: effectsServer() } }, env);
  onTestFinished(() => toolgate.remove());
  const cluster = toolgate.process;
  const crowd = new Crowd(toolgate, await toolgate.as('agent', 'coder'), SEED);

  const faults = [
    ...SERVICES.flatMap((service) => cluster.replicas[service].map((each) => () => cluster.restart(each, 'SIGKILL'))),
    () => redis.command('FLUSHALL'),
    () => redis.stop().then(redis.start),
    () =>
      postgres
        .stop()
        .then(() => sleep(1500))
        .then(postgres.start),
  ];
  for (const fault of faults) {
    await crowd.progress(20);
    await fault();
  }
  await crowd.progress(20);
  const calls = await crowd.stopAndAudit();

  const uncertain = calls.filter(({ status }) => status === 'uncertain').length;
  const paid = calls.filter(({ status, approval }) => status === 'succeeded' && approval).length;
  await annotate(`${calls.length} calls, ${uncertain} uncertain, ${paid} approved and run`);
  expect(uncertain, 'the kills hit calls under way').toBeGreaterThan(0);
  expect(paid).toBeGreaterThan(0);
}, 400_000);
