import { TenantConfig } from '@toolgate/contracts';
import { expect, test } from 'vitest';
import { pricesOf, renewalOf } from './prices.ts';

test.for([
  ['minute', '2026-12-31T23:59:59.999Z', '2027-01-01T00:00'],
  ['hour', '2026-03-29T01:00:00Z', '2026-03-29T02:00'],
  ['day', '2028-02-28T12:00:00Z', '2028-02-29T00:00'],
  ['week', '2026-12-27T23:00:00Z', '2026-12-28T00:00'],
  ['week', '2026-12-28T00:00:00Z', '2027-01-04T00:00'],
  ['month', '2026-01-31T00:00:00Z', '2026-02-01T00:00'],
])('the %s of %s ends at %s', ([per, now, end]) => {
  expect(renewalOf(per, new Date(now)).toISOString()).toBe(`${end}:00.000Z`);
});

test.for([
  [{ items: [{ price: 0.1 }, { price: 0.2 }] }, { prices: [{ amount: 0.3 }], unpriced: [] }],
  [{ items: [{ price: 1 }, {}] }, { prices: [{ amount: 1 }], unpriced: ['b'] }],
  [{ items: {}, 'items.price': 1 }, { unpriced: ['b'] }],
  [{ items: [] }, { prices: [{ amount: 0 }], unpriced: ['b'] }],
  [{ items: [{ price: 9 }, { price: -8 }] }, { invalid: {} }],
  [{ items: { price: 1e300 } }, { invalid: {} }],
])('items.price in %j gives %j', ([args, pricing]) => {
  const config = TenantConfig.parse({ budgets: { b: { cost: { argument: 'items.price' }, limit: 1, per: 'day' } } });
  const tool = { name: 't', fullName: 't', group: 'fs' };
  const call = { caller: { tenant: 't', agent: 'a', user: null }, runId: 'r', tool, environments: [] };
  expect(pricesOf(config, call, args)).toMatchObject(pricing);
});
