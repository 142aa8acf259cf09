import { readFileSync } from 'node:fs';
import { TenantConfig } from '@toolgate/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Policy } from './policy.ts';

const cases = parse(readFileSync(new URL('policy.cases.yaml', import.meta.url), 'utf8'));
const tool = { name: 'mcp_files_read', fullName: 'mcp_files_read', group: 'mcp:files' };
const MIB = 2 ** 20;

function policyOf(...rules) {
  const named = rules.map((rule, index) => ({ name: `rule-${index}`, effect: 'deny', ...rule }));
  return new Policy(TenantConfig.parse({ mcpServers: { files: { command: 'x' } }, rules: named }));
}

const namesOf = (policy, question) =>
  policy
    .applying({ tool, agent: 'coder', environments: ['development'], arguments: {}, ...question })
    .map(({ name }) => name);

const applies = (condition, a) => namesOf(policyOf({ when: { a: condition } }), { arguments: { a } }).length > 0;

describe('conditions', () => {
  test.each(Object.entries(cases))('%s', (_name, { when, applies: applied, spares }) => {
    const policy = policyOf({ when });
    expect([...applied, ...spares].filter((args) => namesOf(policy, { arguments: args }).length > 0)).toEqual(applied);
  });

  test.each(['é', '日本', '😀', 'a"b', 'a\\b', 'a\nb', '\x01', '\u2028'])('%j is compared exactly', (text) => {
    expect([text, `${text}x`].map((a) => applies({ eq: text }, a))).toEqual([true, false]);
    expect([`/a/${text}`, `/a/x${text}`].map((a) => applies({ glob: `**/${text}` }, a))).toEqual([true, false]);
    expect([`/${text}/x`, `/${text}x`].map((a) => applies({ under: `/${text}` }, a))).toEqual([true, false]);
  });

  test('numbers compare as they do in JavaScript', () => {
    const edges = [0, 0.1, 0.3, 0.1 + 0.2, -1, 2 ** 31, 2 ** 53 - 1, 2 ** 53, 2 ** 63, 2 ** 64, 1e21, -1e21];
    const number = fc.oneof(
      fc.constantFrom(...edges),
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
    );
    fc.assert(
      fc.property(number, fc.array(number, { minLength: 10 }), (operand, values) => {
        const policy = policyOf(...['gt', 'lt', 'eq'].map((name) => ({ name, when: { a: { [name]: operand } } })));
        for (const a of [operand, ...values])
          expect(namesOf(policy, { arguments: { a } })).toEqual([a > operand ? 'gt' : a < operand ? 'lt' : 'eq']);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe('auto rules', () => {
  const autoCases = parse(readFileSync(new URL('auto.cases.yaml', import.meta.url), 'utf8'));
  const approverOf = (when) => {
    const policy = new Policy(TenantConfig.parse({ approvals: { auto: [{ name: 'auto', tools: ['*'], when }] } }));
    return (args) =>
      policy.approving({ tool, agent: 'coder', environments: ['development'], arguments: args }).length > 0;
  };

  test.each(Object.entries(autoCases))('%s', (_name, { when, approves, leaves }) => {
    expect([...approves, ...leaves].filter(approverOf(when))).toEqual(approves);
  });

  test('more values than can be compared are left to a person', () => {
    expect([2000, 2001].map((length) => ({ a: Array(length).fill(1) })).map(approverOf({ a: { lt: 5 } }))).toEqual([
      true,
      false,
    ]);
  });
});

describe('large arguments', () => {
  test('megabytes of text are read to the end', () => {
    const text = 'é'.repeat(MIB);
    expect([text, `${text}secret`].map((a) => applies({ regex: 'secret' }, a))).toEqual([false, true]);
  });

  test('2,000 values are compared, and more make the rule apply', () => {
    const ones = (length) => Array.from({ length }, () => 1);
    expect([ones(2000), [...ones(1999), 9], ones(2001)].map((a) => applies({ gt: 5 }, a))).toEqual([false, true, true]);
  });

  test('text too long to be a path makes a glob apply', () => {
    expect([65_536, 65_537].map((length) => applies({ glob: '**/.env' }, 'a'.repeat(length)))).toEqual([false, true]);
  });

  test('a comparison that would take minutes is given up: its rule applies, and the others are still decided', () => {
    const policy = policyOf({ name: 'slow', when: { a: { regex: 'a[ab]{999}c' } } }, { when: { b: { eq: 1 } } });
    const counting = Array.from({ length: 400_000 }, (_, index) => index.toString(2)).join('');
    const a = counting.replaceAll('1', 'a').replaceAll('0', 'b');
    expect(namesOf(policy, { arguments: { a, b: 2 } })).toEqual(['slow']);
    expect(namesOf(policy, { arguments: { a: 'ab', b: 1 } })).toEqual(['rule-1']);
  });
});

describe('scope', () => {
  test('tools are named by name, glob or group, and rules come back in the order of the file', () => {
    const lists = ['exec', 'mcp_files_read', 'group:fs', 'group:mcp:files', ...Array(6).fill('x'), 'mcp_*'];
    expect(namesOf(policyOf(...lists.map((entry) => ({ tools: [entry] }))))).toEqual(['rule-1', 'rule-3', 'rule-10']);
  });

  test('among many rules, each applies to its own tool and agent alone', () => {
    const scopeOf = (n) => ({ tools: [n % 3 ? 'mcp_*' : 'exec'], agents: [`agent-${n % 31}`] });
    const policy = policyOf(...Array.from({ length: 130 }, (_, n) => scopeOf(n)));
    expect(namesOf(policy, { agent: 'agent-0' })).toEqual(['rule-31', 'rule-62', 'rule-124']);
    expect(namesOf(policy, { agent: 'agent-1' })).toEqual(['rule-1', 'rule-32', 'rule-94', 'rule-125']);
  });

  test('agents are whole names or globs', () => {
    const policy = policyOf({ agents: ['a.b', 'ci-*', 'zoë'] });
    const agents = ['a.b', 'axb', 'a.bc', 'ci-1', 'my-ci-1', 'zoë'];
    expect(agents.filter((agent) => namesOf(policy, { agent }).length > 0)).toEqual(['a.b', 'ci-1', 'zoë']);
  });

  test("either of a call's environments is enough", () => {
    const policy = policyOf({ environments: ['prod*'] });
    expect(namesOf(policy, { environments: ['staging', 'production'] })).toEqual(['rule-0']);
    expect(namesOf(policy, { environments: ['staging'] })).toEqual([]);
  });
});

test('the digest follows the rules', () => {
  const digests = ['deny', 'deny', 'approve'].map((effect) => policyOf({ effect }).digest);
  expect(digests[1]).toBe(digests[0]);
  expect(digests[2]).not.toBe(digests[0]);
});
