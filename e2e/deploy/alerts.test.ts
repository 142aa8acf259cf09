import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../support/cluster.js';
import { root } from '../support/server-process.js';
import { scratchFolder } from '../support/toolgate.js';
import { has, run } from './support/programs.js';
import { rules } from './support/queries.js';

// Half an hour of samples, a minute apart, in promtool's notation.
const steady = (value) => `${value}+0x30`;
const growing = (step) => `0+${step}x30`;

const LOST = 'toolgate_link_lost_replies_total';
const HEALTHY = {
  ...Object.fromEntries(SERVICES.map((service) => [`up{job="toolgate-${service}"}`, steady(1)])),
  'up{job="toolgate-gateway", instance="spare"}': steady(0),
  'toolgate_link_replicas{peer="executor"}': steady(1),
  toolgate_store_up: steady(1),
  toolgate_redis_up: steady(1),
  'toolgate_upstream_up{server="files"}': steady(1),
  'toolgate_http_requests_total{status="200"}': growing(1000),
  'toolgate_http_requests_total{status="503"}': growing(10),
  toolgate_calls_unsettled: '0+0x25 1+0x4',
  [`${LOST}{peer="adapter"}`]: steady(3),
  'toolgate_calls_total{status="succeeded"}': growing(100),
  'toolgate_calls_total{status="denied"}': growing(500),
  'toolgate_calls_total{status="failed"}': growing(10),
  toolgate_overload_refusals_total: steady(50),
  toolgate_outbox_rows: '0+0x27 50000 50000 50000',
  'nodejs_eventloop_lag_p99_seconds{job="toolgate-gateway"}': steady(0.02),
};

const FAULTS = [
  ['ToolgateServiceDown', 'up{job="toolgate-gateway"}', steady(0)],
  ['ToolgateServiceDown', 'up{job="toolgate-tool-adapter"}', '1 1 stale'],
  ['ToolgateLinkDown', 'toolgate_link_replicas{peer="registry"}', steady(0)],
  ['ToolgateStoreDown', 'toolgate_store_up', steady(0)],
  ['ToolgateRedisDown', 'toolgate_redis_up', steady(0)],
  ['ToolgateUpstreamDown', 'toolgate_upstream_up{server="mail"}', steady(0)],
  ['ToolgateGatewayErrors', 'toolgate_http_requests_total{status="503"}', growing(100)],
  ['ToolgateCallsUnsettled', 'toolgate_calls_unsettled', steady(1)],
  ['ToolgateRepliesLost', `${LOST}{peer="adapter"}`, '3+0x25 4+0x4'],
  ['ToolgateRepliesLost', `${LOST}{peer="registry"}`, '_x26 1+0x4'],
  ['ToolgateCallsFailing', 'toolgate_calls_total{status="uncertain"}', growing(50)],
  ['ToolgateOverloaded', 'toolgate_overload_refusals_total', growing(1)],
  ['ToolgateOutboxBacklog', 'toolgate_outbox_rows', growing(5000)],
  ['ToolgateEventLoopSlow', 'nodejs_eventloop_lag_p99_seconds{job="toolgate-gateway"}', steady(0.5)],
];

/** Has promtool evaluate the rules over `series`, and check that just the named alerts fire at the end. */
async function expectFiring(series, names) {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const check = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: '30m',
    exp_samples: names.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  const input = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const suite = {
    rule_files: [join(root, 'deploy/prometheus/alerts.yml')],
    tests: [{ interval: '1m', input_series: input, promql_expr_test: [check] }],
  };
  writeFileSync(join(folder, 'suite.yml'), JSON.stringify(suite));
  expect(await run('promtool', ['test', 'rules', join(folder, 'suite.yml')])).toContain('SUCCESS');
}

describe.skipIf(!has('promtool'))('the alert rules (needs promtool)', () => {
  test('are valid, as is the config that loads them, and each has a case below', async () => {
    const report = await run('promtool', ['check', 'config', '--lint-fatal', 'deploy/prometheus/prometheus.yml']);
    expect(report).toContain(`${rules.length} rules found`);
    expect(new Set(FAULTS.map(([name]) => name))).toEqual(new Set(rules.map(({ alert }) => alert)));
  });

  test('none fires for one lost replica, a burst, refusals by policy or an old fault', () => expectFiring(HEALTHY, []));

  test.each(FAULTS)('%s alone fires when %s is %s', (name, series, values) =>
    expectFiring({ ...HEALTHY, [series]: values }, [name]),
  );
});
