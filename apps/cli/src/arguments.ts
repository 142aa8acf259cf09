import { buffer } from 'node:stream/consumers';
import { isJsonObject, type JsonObject, messageOf, parseStrictJson } from '@toolgate/contracts';

/** A call's arguments as they were typed or, for `-`, from standard input. */
export async function readArguments(json: string): Promise<JsonObject> {
  const bytes = json === '-' ? await buffer(process.stdin) : Buffer.from(json);
  try {
    if (bytes.length === 0) throw new Error('they are empty.');
    const value = parseStrictJson(bytes);
    if (isJsonObject(value)) return value;
    throw new Error('they are JSON of another kind.');
  } catch (error) {
    throw new Error(`The arguments must be a JSON object, such as '{"path": "a.txt"}': ${messageOf(error)}`, {
      cause: error,
    });
  }
}
