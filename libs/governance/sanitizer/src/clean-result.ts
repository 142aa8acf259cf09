import { specTypeSchemas } from '@modelcontextprotocol/server';
import { isJsonObject, type JsonObject, type ToolResult } from '@toolgate/contracts';
import { type Redactor, type Tally, TooDeep } from './redactor.ts';

export type Cleaned = { result: ToolResult } | { problem: string };

const MARKER = '[redacted ';

/** A tool's raw answer as a well-formed MCP result, without secrets or `toolgate/*` metadata; or why it cannot be one. */
export function cleanResult(raw: unknown, redactor: Redactor, tally: Tally, textChars?: number): Cleaned {
  if (!isJsonObject(raw)) return { problem: 'it is not a JSON object' };
  let result: JsonObject;
  try {
    result = redactor.value(raw, tally, textChars) as JsonObject;
  } catch (error) {
    if (error instanceof TooDeep) return { problem: error.message };
    throw error;
  }
  dropForgedMetadata(result);
  if (Array.isArray(result.content)) result.content = result.content.map(cleanBlock);

  const checked = specTypeSchemas.CallToolResult['~standard'].validate(result);
  if (!checked.issues) return { result: checked.value as ToolResult };
  const [{ path = [], message } = { message: '' }] = checked.issues;
  return { problem: `it is not an MCP tool result (${path.join('.')}: ${message})` };
}

function cleanBlock(block: unknown): unknown {
  if (!isJsonObject(block)) return block;
  const resource = isJsonObject(block.resource) ? block.resource : {};
  dropForgedMetadata(block);
  dropForgedMetadata(resource);
  const bytes = block.data ?? resource.blob;
  // Base64 with a hole in it is of no use to anyone.
  const heldSecret = typeof bytes === 'string' && bytes.includes(MARKER);
  return heldSecret
    ? { type: 'text', text: `[A block of type ${String(block.type)} was withheld, because it held a secret.]` }
    : block;
}

/** Only Toolgate speaks under `toolgate/`. */
export function dropForgedMetadata(holder: JsonObject): void {
  if (!isJsonObject(holder._meta)) return;
  const kept = Object.entries(holder._meta).filter(([key]) => !key.startsWith('toolgate/'));
  if (kept.length > 0) holder._meta = Object.fromEntries(kept);
  else delete holder._meta;
}
