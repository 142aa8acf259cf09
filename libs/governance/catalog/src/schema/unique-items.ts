import { canonicalJson } from '@toolgate/digest';
import type { FuncKeywordDefinition, SchemaValidateFunction } from 'ajv';

const validate: SchemaValidateFunction = (isRequired: boolean, items: unknown[]) => {
  if (!isRequired) return true;
  const seen = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const json = canonicalJson([item]);
    if (seen.has(json)) {
      const message = `must not repeat an item (${seen.get(json)} and ${index} are the same)`;
      validate.errors = [{ keyword: 'uniqueItems', message, params: {} }];
      return false;
    }
    seen.set(json, index);
  }
  return true;
};

/** In one pass. Ajv's own compares every pair, so a valid list of some thousand objects would run out of time. */
export const uniqueItems: FuncKeywordDefinition = {
  keyword: 'uniqueItems',
  type: 'array',
  schemaType: 'boolean',
  validate,
};
