import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { allPages } from '@toolgate/client';
import { expect, vi } from 'vitest';
import { fixtureServer } from './toolgate.js';

/** Binds every tool to one class, and grants them to every agent. */
export const openTo = (toolClass) => ({ tools: { '*': { class: toolClass } }, grants: [{ agent: '*' }] });

export const toolNamed = (name, fields) => ({ name, inputSchema: { type: 'object' }, ...fields });

/** Writes what fixtures/scripted-server.js reads, in one step, since the server may be running. */
export function writeScript(folder, name, script) {
  const file = join(folder, `${name}.json`);
  writeFileSync(`${file}.new`, JSON.stringify(script));
  renameSync(`${file}.new`, file);
}

/** The entry for a server that follows the script called `name`. */
export function scriptedServer(folder, name, script, entry) {
  writeScript(folder, name, script);
  return fixtureServer('scripted-server.js', { ...openTo('read'), ...entry, env: { NAME: name, ...entry?.env } });
}

export async function serverNamed({ admin }, name) {
  return (await allPages((page) => admin.listServers(page))).find((server) => server.name === name);
}

/** For hooks, where `expect.poll` cannot be used. */
export function untilUp(toolgate, name) {
  const check = async () => expect(await serverNamed(toolgate, name)).toMatchObject({ status: 'up', error: null });
  return vi.waitFor(check, { timeout: 30_000 });
}

export async function toolNames(agent, prefix) {
  const tools = await allPages((page) => agent.listTools(page));
  return tools.map(({ name }) => name).filter((name) => name.startsWith(prefix));
}
