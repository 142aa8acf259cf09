import { isJsonObject, type JsonObject, type ToolDefinition } from '@toolgate/contracts';
import { hashText } from '@toolgate/digest';
import { Ajv } from 'ajv';
import { LRUCache } from 'lru-cache';

const compiles = new LRUCache<string, boolean>({ max: 50_000 });

/** A tool as a 2025 client can read it. Such a client drops the whole list over one schema that it cannot. */
export function legacyDefinition({ inputSchema, outputSchema, ...tool }: ToolDefinition): ToolDefinition {
  return {
    ...tool,
    inputSchema: withObjectProperties(inputSchema),
    // Toolgate checks results against an output schema even when it does not list it.
    ...(outputSchema &&
      hasOneShape(outputSchema) &&
      isCompilable(outputSchema) && { outputSchema: withObjectProperties(outputSchema) }),
  };
}

/** Spells the schemas `true` and `false` as objects. */
function withObjectProperties(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, property]) => {
    if (isJsonObject(property)) return [name, property];
    return [name, property === false ? { not: {} } : {}];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}

/** For these clients, output that is no object is wrapped in one. A schema that allows both would fit only one. */
function hasOneShape({ type, required = [], properties = {} }: JsonObject): boolean {
  if (type !== 'object') return type !== undefined && ![type].flat().includes('object');
  return isJsonObject(properties) && Array.isArray(required) && required.every((name) => typeof name === 'string');
}

/** The official 2025 client compiles every output schema, in this way, as it lists tools. */
function isCompilable(schema: JsonObject): boolean {
  const key = hashText(JSON.stringify(schema));
  let verdict = compiles.get(key);
  if (verdict === undefined) {
    try {
      new Ajv({ strict: false, validateSchema: false, meta: false, logger: false }).compile(schema);
      verdict = true;
    } catch {
      verdict = false;
    }
    compiles.set(key, verdict);
  }
  return verdict;
}
