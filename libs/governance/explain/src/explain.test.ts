import { resolveConfig } from '@toolgate/config';
import { CLASSES, entriesOf, isAbove, TenantConfig } from '@toolgate/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { explain } from './explain.ts';
import { offlineRulebook } from './offline.ts';
import { unreadArguments } from './unread-arguments.ts';

const TOOLS = ['mcp_s_a', 'mcp_s_b', 'mcp_t_a', 'exec', 'session_status'];
const STRICTNESS = ['allow', 'auto', 'approve', 'deny'];

function decideAll(document, args, exposure) {
  const entries = entriesOf(document).map(({ kind, name, value }) => ({ kind, name, value, source: 'file' }));
  const book = offlineRulebook(resolveConfig({ entries, folder: null, variables: {} }), TOOLS);
  const caller = { tenant: 'default', agent: 'coder', user: null };
  return Promise.all(TOOLS.map((tool) => explain(book, { caller, runId: null, tool, arguments: args }, { exposure })));
}

test('no rule, and no label of a run, ever lowers a class, adds a tool or lifts a gate', async () => {
  const anyClass = fc.constantFrom(...CLASSES);
  const list = fc.subarray([...TOOLS, 'mcp_s_*', '*', 'group:runtime'], { minLength: 1, maxLength: 3 });
  const value = fc.constantFrom(1, 9, 'x', null, [1, 9], '/a/../b');
  const condition = fc.constantFrom(
    { gt: 5 },
    { lt: 5 },
    { eq: 'x' },
    { glob: '/a/**' },
    { exists: false },
    { not: { eq: 1 } },
  );
  const when = fc.dictionary(fc.constantFrom('p', 'q'), condition, { maxKeys: 1 });
  const rule = fc.record({
    tools: list,
    when,
    effect: fc.oneof(fc.constantFrom('deny', 'approve'), fc.record({ raise: anyClass })),
  });
  const binding = fc.record({ class: anyClass, labels: fc.subarray(['outbound']) });
  const server = fc.record({
    command: fc.constant('x'),
    tools: fc.record({ '*': binding }),
    grants: fc.subarray([{ agent: '*' }]),
  });
  const config = fc.record({
    environment: fc.constantFrom('development', 'production'),
    permissions: fc.record({ profile: fc.constantFrom('minimal', 'coding') }),
    mcpServers: fc.record({ s: server, t: server }),
    approvals: fc.record({
      gated: fc.subarray([...CLASSES]),
      auto: fc.array(fc.record({ name: fc.constant('auto'), tools: list, when }), { maxLength: 1 }),
      routes: fc.array(
        fc.record({ classes: fc.subarray([...CLASSES], { minLength: 1 }), count: fc.constantFrom(1, 2) }),
        { maxLength: 1 },
      ),
    }),
  });
  const seen = new Set();

  const property = fc.asyncProperty(
    config,
    fc.array(rule, { maxLength: 2 }),
    rule,
    fc.dictionary(fc.constantFrom('p', 'q'), value),
    fc.constantFrom(undefined, 'both'),
    async (base, rules, added, args, exposure) => {
      const withRules = (all) => ({ ...base, rules: all.map((each, at) => ({ name: `r${at}`, ...each })) });
      const [before, after] = [
        await decideAll(withRules(rules), args),
        await decideAll(withRules([added, ...rules]), args, exposure),
      ];
      before.forEach((was, at) => {
        const is = after[at];
        seen.add(`${was.verdict} ${is.verdict}`);
        expect(STRICTNESS.indexOf(is.verdict)).toBeGreaterThanOrEqual(STRICTNESS.indexOf(was.verdict));
        expect(is.code === 'tool_not_permitted').toBe(was.code === 'tool_not_permitted');
        expect(is.verdict !== 'deny' && (isAbove(was.class, is.class) || is.approvals < was.approvals)).toBe(false);
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 250 });
  expect(seen.size, 'every stricter pair has come up').toBe(10);
});

describe('arguments that a tool lacks', () => {
  const text = { type: 'string' };
  const object = (properties, extra) => ({ type: 'object', properties, ...extra });

  test.for([
    ['path', object({ path: text }), false],
    ['path', object({ paths: text }), true],
    ['a.b', object({ a: object({ b: text }) }), false],
    ['a.b', object({ a: object({ c: text }) }), true],
    ['a.b', object({ a: text }), true],
    ['a.b', object({ 'a.b': text }), false],
    ['edits.path', object({ edits: { type: 'array', items: object({ path: text }) } }), false],
    ['argv.0', object({ argv: { type: 'array', items: text } }), false],
    ['path', { type: 'object' }, false],
    ['path', object({}, { additionalProperties: text }), false],
    ['path', object({}, { anyOf: [] }), false],
  ])('%s in %j: %s', ([path, inputSchema, isLacking]) => {
    const config = TenantConfig.parse({ rules: [{ name: 'r', when: { [path]: { exists: true } }, effect: 'deny' }] });
    expect(unreadArguments(config, [{ name: 't', fullName: 't', group: 'fs', inputSchema }])).toHaveLength(
      Number(isLacking),
    );
  });
});
