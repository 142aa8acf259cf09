import { once } from 'node:events';
import { createServer } from 'node:http';
import { type Address, messageOf, SetupError } from '@toolgate/contracts';
import { startMetrics } from '@toolgate/telemetry';

interface Answer {
  status?: number;
  type?: string;
  text: string;
}

/** Serves metrics and probes, with no key. It is a port of its own, so that it need not be public. */
export async function serveMetrics({ host, port }: Address, isReady: () => Promise<boolean>): Promise<void> {
  const pages = new Map<string | undefined, () => Promise<Answer>>([
    ['/metrics', startMetrics()],
    ['/healthz', async () => ({ text: 'ok\n' })],
    ['/readyz', async () => ((await isReady()) ? { text: 'ok\n' } : { status: 503, text: 'not ready\n' })],
  ]);
  const server = createServer(async (request, response) => {
    const page = pages.get(request.url?.split('?')[0]);
    const answer = await page?.().catch((): Answer => ({ status: 500, text: 'failed\n' }));
    const { status = 200, type = 'text/plain', text } = answer ?? { status: 404, text: 'not found\n' };
    response.writeHead(status, { 'content-type': type }).end(text);
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (${messageOf(error)}). Change TOOLGATE_METRICS_PORT.`);
  });
}
