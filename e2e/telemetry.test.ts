import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { refusalOf } from './support/answers.js';
import { legacyUpstream, listenOnLoopback } from './support/http-upstreams.js';
import { MODERN, rpc } from './support/mcp-clients.js';
import { freePort } from './support/ports.js';
import { hasBubblewrap } from './support/programs.js';
import { ADMIN_KEY } from './support/server-process.js';
import { Toolgate } from './support/toolgate.js';

const SECRET = 'the-token-of-the-tracker';
const PRIVATE = 'words-from-the-arguments';
const STAGES = 'schema permission policy classify approve credentials lease execute sanitize receipt'.split(' ');
const isSplit = inject('isSplit');

let collector;
let upstream;
let toolgate;
let agent;
let metricsPort;

beforeAll(async () => {
  collector = await listenOnLoopback((_request, response) => response.end('{}'));
  upstream = await legacyUpstream({ look: { type: 'object' }, send: { type: 'object' } });
  metricsPort = await freePort();
  const tracker = {
    url: upstream.url,
    headers: { Authorization: 'Bearer ${env:TRACKER_TOKEN}' },
    tools: { look: { class: 'read' }, send: { class: 'external' } },
    grants: [{ agent: '*' }],
  };
  const shared = {
    OTEL_EXPORTER_OTLP_ENDPOINT: new URL(collector.url).origin,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '50',
    TOOLGATE_LOG_LEVEL: 'debug',
    TOOLGATE_METRICS_PORT: String(metricsPort),
  };
  const config = { mcpServers: { tracker }, agents: { coder: { profile: 'coding' } } };
  toolgate = await Toolgate.start(config, { TRACKER_TOKEN: SECRET }, { shared });
  agent = await toolgate.as('agent', 'coder');
});
afterAll(async () => {
  await toolgate?.remove();
  await Promise.all([collector?.stop(), upstream?.stop()]);
});

function newTrace() {
  const [traceId, spanId] = [16, 8].map((bytes) => randomBytes(bytes).toString('hex'));
  return { traceId, spanId, traceparent: `00-${traceId}-${spanId}-01` };
}

const valuesOf = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansOf({ traceId }) {
  return collector.requests
    .flatMap(({ body }) => body.resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap(({ spans }) => spans)
        .filter((span) => span.traceId === traceId)
        .map((span) => ({
          ...span,
          attributes: valuesOf(span.attributes),
          service: valuesOf(resource.attributes)['service.name'],
        })),
    );
}

/** Waits until these spans have come, and every span of the trace leads back to the caller's. */
async function connected(trace, names) {
  const gaps = () => {
    const spans = spansOf(trace);
    const ids = new Set([trace.spanId, ...spans.map(({ spanId }) => spanId)]);
    return {
      missing: names.filter((name) => !spans.some((span) => span.name === name)),
      orphans: spans.filter(({ parentSpanId }) => !ids.has(parentSpanId)).map(({ name }) => name),
    };
  };
  await expect.poll(gaps).toEqual({ missing: [], orphans: [] });
  return Object.fromEntries(spansOf(trace).map((span) => [span.name, span]));
}

async function post({ traceparent }, body) {
  return (await toolgate.request('POST', '/v1/calls', { key: agent.key, headers: { traceparent }, body })).body;
}

const servicesOf = (spans) => [...new Set(Object.values(spans).map(({ service }) => service))].toSorted();

test('a call is one trace from the caller, through each stage and service, to the upstream', async () => {
  const trace = newTrace();
  const call = await post(trace, { tool: 'mcp_tracker_look', arguments: { tag: 'traced', text: PRIVATE, SECRET } });
  const spans = await connected(trace, [
    'POST /v1/calls',
    'execute_tool mcp_tracker_look',
    ...STAGES,
    'tools/call look',
  ]);

  expect(servicesOf(spans)).toEqual(
    isSplit ? ['toolgate-executor-host', 'toolgate-gateway', 'toolgate-mcp-registry'] : ['toolgate'],
  );
  expect(spans['execute_tool mcp_tracker_look'].attributes).toMatchObject({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'mcp_tracker_look',
    'gen_ai.tool.call.id': call.id,
    'tool.source': 'mcp',
    'toolgate.status': 'succeeded',
  });
  const sent = spans['tools/call look'];
  expect(sent.attributes).toMatchObject({ 'mcp.method.name': 'tools/call', 'mcp.protocol.version': '2025-11-25' });
  expect(upstream.callsWith('traced')[0].body.params._meta.traceparent).toBe(`00-${trace.traceId}-${sent.spanId}-01`);
  expect((await toolgate.admin.getReceipt(call.receipt.id)).traceId).toBe(trace.traceId);

  const lines = toolgate.process.output().match(/^\{.*/gm);
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ msg: 'call ended', callId: call.id, traceId: trace.traceId }),
  );
});

test('an MCP call continues the trace in its _meta', async () => {
  const trace = newTrace();
  const params = { name: 'mcp_tracker_look', arguments: { text: PRIVATE }, _meta: { traceparent: trace.traceparent } };
  await rpc(toolgate, agent, MODERN, 'tools/call', params);

  const spans = await connected(trace, ['tools/call mcp_tracker_look', 'tools/call look']);
  expect(spans['tools/call mcp_tracker_look'].parentSpanId).toBe(trace.spanId);
});

test('an approved call runs in the trace in which it was held', async () => {
  const trace = newTrace();
  await toolgate.decide(await post(trace, { tool: 'mcp_tracker_send', arguments: { text: PRIVATE } }));
  expect((await connected(trace, ['tools/call send', 'receipt'])).receipt.traceId).toBe(trace.traceId);
});

test.skipIf(!hasBubblewrap)('a sandboxed call reaches the adapter in its trace', async () => {
  const trace = newTrace();
  await post(trace, { tool: 'exec', arguments: { command: `echo ${PRIVATE}; exit 1` } });
  const spans = await connected(trace, ['execute_tool exec', ...(isSplit ? ['adapter/dispatch'] : [])]);

  expect(spans['execute_tool exec'].attributes).toMatchObject({ 'tool.source': 'builtin', 'error.type': 'tool_error' });
  await expect
    .poll(() => spansOf(trace).map(({ service }) => service))
    .toContain(isSplit ? 'toolgate-tool-adapter' : 'toolgate');
});

test('metrics count calls, and no span, metric or log line holds a secret, a key or an argument', async () => {
  const trace = newTrace();
  await post(trace, { tool: PRIVATE });
  await refusalOf(agent.getCall(PRIVATE));
  await connected(trace, ['execute_tool', 'receipt']);

  const replicas = isSplit ? Object.values(toolgate.process.replicas).flat() : [{ metricsPort }];
  const pages = replicas.map(async (each) => (await fetch(`http://127.0.0.1:${each.metricsPort}/metrics`)).text());
  const metrics = (await Promise.all(pages)).join('');
  const total = (pattern) => [...metrics.matchAll(pattern)].reduce((sum, [, count]) => sum + Number(count), 0);
  const { items: receipts } = await toolgate.admin.listReceipts();
  expect(total(/^toolgate_calls_total\S* (\d+)$/gm)).toBe(receipts.length);
  expect(total(/^toolgate_calls_total\S*status="denied"\S* (\d+)$/gm)).toBe(1);

  const told = JSON.stringify(collector.requests) + metrics + toolgate.process.output();
  expect([SECRET, PRIVATE, agent.key, ADMIN_KEY].filter((text) => told.includes(text))).toEqual([]);
});
