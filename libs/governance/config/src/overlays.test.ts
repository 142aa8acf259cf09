import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfig } from './load.ts';
import { resolveConfig, sourceOf } from './resolve.ts';

const folder = mkdtempSync(join(tmpdir(), 'toolgate-overlays-'));
afterAll(() => rmSync(folder, { recursive: true }));

const BASE = `
x-bot: &bot { profile: coding, deny: [exec] }
agents:
  one: *bot
  two: *bot
rules:
  - { name: a, effect: deny }
  - { name: b, effect: deny, agents: [one] }
`;

function load(...texts) {
  const files = texts.map((text, at) => {
    writeFileSync(join(folder, `${at}.yaml`), text);
    return join(folder, `${at}.yaml`);
  });
  return resolveConfig(loadConfig(files, {}).default);
}

test('mappings merge and lists are replaced, in one place even under an anchor', () => {
  expect(load(BASE, 'agents: { one: { deny: [], provider: 007 } }').agents).toMatchObject({
    one: { profile: 'coding', deny: [], provider: '007' },
    two: { profile: 'coding', deny: ['exec'] },
  });
});

test('a rule replaces the one of its name whole, and others are added', () => {
  const config = load(BASE, 'rules:\n  - { name: c, effect: deny }\n  - { name: b, effect: approve }');
  expect(config.rules.map(({ name, effect, agents }) => [name, effect, agents])).toEqual([
    ['a', 'deny', undefined],
    ['b', 'approve', undefined],
    ['c', 'deny', undefined],
  ]);
  expect(['a', 'b', 'c'].map((name) => sourceOf(config, ['rules', name]))).toEqual([
    '0.yaml:7',
    '1.yaml:3',
    '1.yaml:2',
  ]);
});

test.for(['', 'rules:\nagents:\n', 'rules: []', 'agents:\n  one:\n    deny:\n'])(
  'the overlay %j takes nothing away',
  (overlay) => {
    expect({ ...load(BASE, overlay), entries: null }).toEqual({ ...load(BASE), entries: null });
  },
);

test.for([
  ['agents:\n  two:\n    profile: godlike', /1.yaml:3:5: agents.two.profile must be one of/],
  ['rules:\n  - { name: c, effect: allow }', /1.yaml:2:16: rules\[0\].effect/],
  ['rules:\n  - { name: a, effect: deny }\n  - { name: a, effect: deny }', /1.yaml:3:\d+: rules\[1\].name repeats/],
  ['approvals: { routes: [{ issuers: [corp] }] }', /not under issuers/],
  ['approvals: { auto: [{ name: all }] }', /auto\[0\].tools is missing/],
  ['approvals: { auto: [{ name: a, tools: [x], when: { __proto__: { eq: 1 } } }] }', /cannot be a key/],
  ['budgets: { b: { cost: -1, limit: 1, per: day } }', /budgets.b.cost must be/],
  ['rateLimits: { r: { limit: 0.5, per: minute } }', /whole number/],
  ['issuers: { i: { url: "http://id.test", audience: a, tenants: [default], roles: { agent: [x] } } }', /https:/],
  [
    'issuers: { i: { url: "https://id.test", audience: a, tenants: [a], roles: { agent: [x] }, algorithms: [HS256] } }',
    /must be one of: RS256/,
  ],
  ['issuers: { i: { url: "https://id.test", audience: a, tenants: [a], roles: { admin: [x] } } }', /login.clientId/],
  ['tenants: { acme: { issuers: {} } }', /issuers is not a known key/],
  ['bundles: { b: { file: absent.tar.gz } }', /bundles.b.file cannot be read/],
])('%j is refused, in the file that has it', ([overlay, message]) => {
  expect(() => load(BASE, overlay)).toThrow(message);
});
