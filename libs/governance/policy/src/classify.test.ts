import { CLASSES, isAbove, TenantConfig } from '@toolgate/contracts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classify } from './classify.ts';

function classified(tool, { config = {}, environments = ['development'], effects = [] } = {}) {
  const { effective, gates } = classify(
    { ...TenantConfig.parse({}), ...config },
    {
      tool: { risk: 'low', forceApproval: false, ...tool },
      environments,
      rules: effects.map((effect) => ({ name: 'r', effect })),
    },
  );
  return { effective, gates: gates.map(({ text }) => text) };
}

test('by default, external and above are gated', () => {
  const gated = CLASSES.filter((toolClass) => classified({ class: toolClass }).gates.length > 0);
  expect(gated).toEqual(['external', 'production', 'publication', 'spend']);
});

test('production raises writes and external calls, also when the file adds raises of its own', () => {
  const config = { environments: { production: { raise: { sandbox: 'shared-write' } } } };
  const effective = (options) =>
    CLASSES.map(
      (toolClass) => classified({ class: toolClass }, { environments: ['production'], ...options }).effective,
    );
  expect(effective()).toEqual(['read', 'sandbox', 'production', 'production', 'production', 'publication', 'spend']);
  expect(effective({ config })).toEqual(['read', ...Array(4).fill('production'), 'publication', 'spend']);
});

test('raises repeat across rules and both environments', () => {
  const config = { environments: { a: { raise: { external: 'spend' } }, b: { raise: { sandbox: 'external' } } } };
  expect(classified({ class: 'read' }, { config, environments: ['a', 'b'], effects: [{ raise: 'sandbox' }] })).toEqual({
    effective: 'spend',
    gates: ['environment "b" raises it to external', 'environment "a" raises it to spend'],
  });
});

test('a raise to a class that is not gated does not lift the gate', () => {
  const config = { approvals: { gated: ['external'] } };
  expect(classified({ class: 'external' }, { config, environments: ['production'] })).toEqual({
    effective: 'production',
    gates: ['its class is external'],
  });
});

test.each([
  [{ risk: 'critical' }, [], ['its risk is critical']],
  [{ risk: 'high' }, [], []],
  [{ forceApproval: true }, [], ['its binding sets forceApproval']],
  [{}, ['approve'], ['rule "r" asks for approval']],
  [{}, [{ raise: 'spend' }], ['rule "r" raises it to spend']],
])('a read with %j and rules %j has the gates %j', (tool, effects, gates) => {
  expect(classified({ class: 'read', ...tool }, { effects }).gates).toEqual(gates);
});

test('classes decide: no environment or rule lowers a class or lifts a gate', () => {
  const anyClass = fc.constantFrom(...CLASSES);
  const raises = fc.dictionary(anyClass, anyClass);
  const effects = fc.array(fc.record({ raise: anyClass }), { maxLength: 2 });
  fc.assert(
    fc.property(
      anyClass,
      raises,
      raises,
      fc.subarray([...CLASSES]),
      effects,
      effects,
      (declared, a, b, gated, some, more) => {
        const config = { environments: { a: { raise: a }, production: { raise: b } }, approvals: { gated } };
        const before = classified({ class: declared }, { config, environments: ['a'], effects: some });
        const after = classified(
          { class: declared },
          { config, environments: ['a', 'production'], effects: [...some, ...more] },
        );
        expect(isAbove(declared, before.effective)).toBe(false);
        expect(isAbove(before.effective, after.effective)).toBe(false);
        expect(after.gates.length).toBeGreaterThanOrEqual(before.gates.length);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
