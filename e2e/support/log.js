import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeJwt } from 'jose';

/** The export's lines, and the payloads of its entries. */
export async function exportOf(client, query) {
  const lines = (await (await client.exportLog(query)).text()).trimEnd().split('\n');
  return { lines, entries: lines.slice(0, -1).map((line) => decodeJwt(JSON.parse(line).jws)) };
}

/** Runs `toolgate verify` with no server to reach, on the given lines or a fresh export. `held` maps flags to file contents. */
export async function verify(toolgate, { lines, client = toolgate.admin, ...held } = {}) {
  const save = (name, text) => {
    writeFileSync(join(toolgate.folder, name), text);
    return name;
  };
  const file = save('export.ndjson', `${(lines ?? (await exportOf(client)).lines).join('\n')}\n`);
  const files = { ...held, jwks: held.jwks ?? JSON.stringify(await client.getJwks()) };
  const flags = Object.entries(files).flatMap(([flag, text]) => [`--${flag}`, save(`held.${flag}`, text)]);
  return toolgate.cli(['verify', file, ...flags], { env: { TOOLGATE_URL: 'unreachable' } });
}
