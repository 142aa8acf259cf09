import { expect, onTestFinished, test } from 'vitest';
import { Toolgate } from '../support/toolgate.js';
import { scriptedServer, serverNamed, toolNamed } from '../support/upstreams.js';

test('a server that never answers does not hold readiness back', async () => {
  const toolgate = await Toolgate.start((folder) => ({
    mcpServers: {
      mute: scriptedServer(folder, 'mute', { silent: true }),
      good: scriptedServer(folder, 'good', { tools: [toolNamed('look')] }),
    },
  }));
  onTestFinished(() => toolgate.remove());
  const agent = await toolgate.as('agent', 'coder');

  expect((await toolgate.request('GET', '/readyz')).status).toBe(200);
  // Had readiness waited for the handshake to time out, the server would be down, with that error.
  expect(await serverNamed(toolgate, 'mute')).toMatchObject({ status: 'connecting', error: null });
  expect((await agent.call({ tool: 'mcp_good_look' })).status).toBe('succeeded');
});
