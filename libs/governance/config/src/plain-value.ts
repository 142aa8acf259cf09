import { isJsonObject, messageOf } from '@toolgate/contracts';
import { isPair, isScalar, visit } from 'yaml';
import type { ConfigSource, Fault } from './source.ts';

/** Under these keys a value is text even when it looks like a number: 1.10 and 007 must arrive as typed. */
const TEXT_KEYS = new Set(['args', 'env', 'headers', 'members']);
/** Left empty, these would read as "no limit" when "nothing" may be meant. */
const LIMITING_KEYS = new Set(['allow', 'gated', 'when', 'environments']);

/** The document as plain data, without the keys that were left empty. */
export function plainValue(source: ConfigSource): unknown {
  const faults: Fault[] = [];
  visit(source.document, {
    Alias(_key, alias) {
      if (alias.resolve(source.document)) return;
      faults.push({
        offset: alias.range?.[0] ?? 0,
        message: `*${alias.source} names no anchor. If it is a glob, put it in quotes.`,
      });
    },
    Scalar(key, scalar, ancestors) {
      const [owner, ...outer] = ancestors
        .slice(0, -1)
        .filter(isPair)
        .map((pair) => String(pair.key))
        .toReversed();
      const isText = key !== 'key' && TEXT_KEYS.has(owner ?? '') && !outer.includes('when') && outer[0] !== 'tools';
      if (isText && scalar.value !== null) scalar.value = scalar.source;
    },
    Pair(_key, { key, value }, ancestors) {
      const name = String(key);
      const isEmpty = value === null || (isScalar(value) && value.value === null);
      const insideCondition = ancestors.some((ancestor) => isPair(ancestor) && String(ancestor.key) === 'when');
      const isLimit = LIMITING_KEYS.has(name) && (name !== 'environments' || ancestors.length > 2);
      if (!isEmpty || !(isLimit || insideCondition) || !isScalar(key)) return;
      faults.push({ offset: key.range?.[0] ?? 0, message: `${name} has no value. Give it one, or remove the key.` });
    },
  });
  if (faults.length > 0) source.fail(faults);
  try {
    return withoutEmptyKeys(source.document.toJS({ maxAliasCount: 10_000 }) ?? {}, 0);
  } catch (error) {
    return source.fail([{ offset: 0, message: `${messageOf(error)}. Check the file's anchors and aliases.` }]);
  }
}

const MOST_LEVELS = 32;

function withoutEmptyKeys(value: unknown, level: number): unknown {
  if (level > MOST_LEVELS) throw new Error('An entry contains itself, or is nested too deeply');
  if (Array.isArray(value)) return value.map((item) => withoutEmptyKeys(item, level + 1));
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutEmptyKeys(item, level + 1)]));
}
