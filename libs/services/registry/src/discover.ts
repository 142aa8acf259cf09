import { type Client, isSpecType } from '@modelcontextprotocol/client';
import { type DiscoveredTool, Label, LIMITS, ToolDefinition } from '@toolgate/contracts';
import { canonicalJson, hashText } from '@toolgate/digest';
import { z } from 'zod';

const MOST_PAGES = 1000;
const MOST_TOOLS = 20_000;

/** Each tool is read by itself, so that one bad definition does not hide the rest, and no field is dropped. */
const ToolPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export async function discoverTools(client: Client): Promise<DiscoveredTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, DiscoveredTool>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.request({ method: 'tools/list', params: cursor ? { cursor } : {} }, ToolPage);
    for (const tool of page.tools.map(toDiscovered)) if (tool) tools.set(tool.definition.name, tool);
    if (cursors.size >= MOST_PAGES || tools.size > MOST_TOOLS)
      throw new Error(`It lists more than ${MOST_PAGES} pages or ${MOST_TOOLS} tools.`);
    cursor = page.nextCursor && !cursors.has(page.nextCursor) ? page.nextCursor : undefined;
    if (cursor) cursors.add(cursor);
  } while (cursor);
  return [...tools.values()];
}

/** Undefined for a definition that could not be pinned, or over which a client would refuse the whole list. */
function toDiscovered(raw: unknown): DiscoveredTool | undefined {
  const { data: definition } = ToolDefinition.safeParse(raw);
  if (!definition || !Label.safeParse(definition.name).success) return undefined;
  if (isDeeperThan(LIMITS.resultDepth, definition) || !isSpecType.Tool(definition)) return undefined;
  try {
    const json = canonicalJson(definition);
    return json.length > LIMITS.definitionBytes ? undefined : { definition, digest: hashText(json) };
  } catch {
    return undefined;
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}
