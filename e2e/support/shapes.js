import { fixtureServer } from './toolgate.js';

/** fixtures/shapes-server.js, with every tool bound as a read and granted to every agent. */
export function shapesServer(entry) {
  return fixtureServer('shapes-server.js', { tools: { '*': { class: 'read' } }, grants: [{ agent: '*' }], ...entry });
}
