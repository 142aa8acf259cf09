import { fixtureServer } from './toolgate.js';

/** fixtures/effects-server.js, granted to every agent. Under the name `fx`, `mcp_fx_send` and `mcp_fx_pay` are gated. */
export function effectsServer(entry) {
  return fixtureServer('effects-server.js', {
    tools: {
      echo: { class: 'read' },
      look: { class: 'read' },
      write: { class: 'shared-write' },
      send: { class: 'external' },
      pay: { class: 'spend' },
    },
    grants: [{ agent: '*' }],
    ...entry,
  });
}
