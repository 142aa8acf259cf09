import { isJsonObject, type JsonObject } from '@toolgate/contracts';
import { mapJson } from '../map-json.ts';
import { TextMap } from '../text-map.ts';
import { viewsOf } from '../visible-text.ts';

/** A pattern that renamed `isError` or `content` would change what the result means. */
const PROTOCOL_WORDS = new Set(
  `content structuredContent isError _meta type text image audio resource resource_link data blob mimeType uri name title
  description size icons src annotations audience user assistant priority lastModified`.split(/\s+/),
);

const NOT_BASE64 = /[^A-Za-z0-9+/=\r\n]/;
const isBase64 = (value: unknown): boolean => typeof value === 'string' && !NOT_BASE64.test(value);

/** The texts of a result that a tenant's patterns search, each also as it looks without invisible characters. */
export function textsOf(result: JsonObject): string[] {
  const texts = new TextMap<string>();
  const content = Array.isArray(result.content) ? result.content.map(withoutBytes) : result.content;
  mapJson({ ...result, content }, (text) => {
    if (!PROTOCOL_WORDS.has(text)) for (const view of viewsOf(text)) texts.set(view, view);
    return text;
  });
  return texts.values();
}

/** A short pattern would match by chance in the base64 of any image. */
function withoutBytes(block: unknown): unknown {
  if (!isJsonObject(block)) return block;
  const { type, data, resource } = block;
  if ((type === 'image' || type === 'audio') && isBase64(data)) return { ...block, data: null };
  if (type === 'resource' && isJsonObject(resource) && isBase64(resource.blob))
    return { ...block, resource: { ...resource, blob: null } };
  return block;
}
