// `npm run bench:policy`: a company's config beside the smallest one, under the same load, in alternating rounds.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ToolgateClient } from 'toolgate';
import { stringify } from 'yaml';
import { httpCaller } from './callers.js';
import { compare, load } from './compare.js';
import { runBenchmark, stopped } from './harness.js';
import { runLoad } from './load.js';
import { readOptions } from './options.js';
import { whole } from './report.js';
import { startSetUp } from './set-ups.js';
import { ADMIN_KEY } from './test-support.js';

const CALLERS = 32;
/** In both set-ups, so that only the config differs. */
const SERVERS = 5;
const SIZES = { small: { rules: 1, agents: 1, tools: SERVERS }, large: { rules: 1000, agents: 1000, tools: 5000 } };
const ECHO_SERVER = fileURLToPath(new URL('echo-server.js', import.meta.url));

const options = readOptions({
  command: 'bench:policy',
  description: 'Measures a large config against a small one.',
  stores: ['embedded'],
});

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const toolName = (n) => `mcp_s${n % SERVERS}_echo${Math.floor(n / SERVERS)}`;

/** One rule covers every call. Of the rest, half name ten tools each, and half an agent. */
function configOf({ rules, agents, tools }) {
  const scopeOf = (n) =>
    n % 2 ? { tools: times(10, (at) => toolName((n * 5 + at) % tools)) } : { agents: [`agent${n % agents}`] };
  const server = () => ({
    command: process.execPath,
    args: [ECHO_SERVER, String(tools / SERVERS)],
    tools: Object.fromEntries(times(tools / SERVERS, (n) => [`echo${n}`, { class: 'read' }])),
    grants: times(agents, (n) => ({ agent: `agent${n}` })),
  });
  return {
    agents: Object.fromEntries(
      times(agents, (n) => [`agent${n}`, { profile: 'coding', deny: ['exec', `*_secret${n}`] }]),
    ),
    mcpServers: Object.fromEntries(times(SERVERS, (n) => [`s${n}`, server()])),
    rules: times(rules, (n) => ({
      name: `rule${n}`,
      ...(n > 0 && scopeOf(n)),
      when: { message: { glob: `**/.env${n}` } },
      effect: 'deny',
    })),
  };
}

async function start(store, [name, size], place) {
  const config = join(place.folder, `${name}.yaml`);
  writeFileSync(config, stringify(configOf(size)));
  const { port } = await startSetUp(store, config, place);
  const url = `http://127.0.0.1:${port}`;
  const admin = new ToolgateClient({ url, key: ADMIN_KEY });
  const keys = [];
  for (let n = 0; n < size.agents; n++) keys.push((await admin.createKey({ role: 'agent', subject: `agent${n}` })).key);

  const last = size.rules - 1;
  const probe = { tool: toolName((last * 5) % size.tools), arguments: { message: `app/.env${last}` } };
  const refusal = await new ToolgateClient({ url, key: keys.at(-1) }).call(probe).catch((error) => error);
  if (refusal.code !== 'policy_denied') throw new Error(`The last rule of the ${name} config is not in force.`);

  // Each call is another agent's, to another tool, and no pair repeats for long.
  let calls = 0;
  const caller = (connection) => (message) => {
    const n = calls++;
    const headers = { authorization: `Bearer ${keys[n % keys.length]}` };
    return httpCaller(connection, { tool: toolName((n + Math.floor(n / size.tools)) % size.tools), headers })(message);
  };
  return { name: `${name}, ${store}`, port, caller, catchUp: () => admin.getCheckpoint() };
}

await runBenchmark(options.dir, async (place) => {
  for (const store of options.stores) {
    const contenders = [];
    for (const size of Object.entries(SIZES)) contenders.push(await start(store, size, place));
    for (const contender of contenders) {
      // A tool's first call compiles its schema, so that is measured apart.
      const first = await runLoad(contender, {
        callers: CALLERS,
        seconds: 600,
        mostCalls: SIZES.large.tools,
        signal: stopped,
      });
      console.log(`${contender.name}: ${whole(first.perSecond)} a second over its first ${whole(first.calls)} calls`);
      await load(contender, CALLERS, options.warmUp);
    }
    await compare(contenders, CALLERS, options);
  }
});
