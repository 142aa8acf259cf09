import { expect, test } from 'vitest';
import { namePublisher } from './published-names.ts';

const publish = (...names) => names.map(namePublisher(names));
const of = (tool, server = 's') => ({ server, tool });

test('characters outside A-Za-z0-9_- become underscores', () => {
  expect(publish(of('get.item/é-1', 'my server'))).toEqual(['mcp_my_server_get_item__-1']);
});

test('a name past 48 characters is shortened with a hash', () => {
  const [fits, long] = publish(of('x'.repeat(42)), of('x'.repeat(43)));
  expect(fits).toBe(`mcp_s_${'x'.repeat(42)}`);
  expect(long).toMatch(/^mcp_s_x{33}_[0-9a-f]{8}$/);
  expect(publish(of('x'.repeat(43)))).toEqual([long]);
});

test('names that clash each get a hash, whatever their order', () => {
  const clashing = [of('b_c', 'a'), of('c', 'a_b'), of('b.c', 'a')];
  const names = publish(...clashing);
  expect(new Set(names).size).toBe(3);
  for (const name of names) expect(name).toMatch(/^mcp_a_b_c_[0-9a-f]{8}$/);
  expect(publish(...clashing.toReversed())).toEqual(names.toReversed());
});

test("a tool named like another's hashed name does not replace it", () => {
  const long = of('x'.repeat(60));
  const lookalike = of(publish(long)[0].slice('mcp_s_'.length));
  expect(new Set(publish(long, lookalike)).size).toBe(2);
});
