import { createHmac } from 'node:crypto';
import { type GatewayEvent, WEBHOOK_SECRET } from '@toolgate/contracts';
import { type Endpoint, post } from './post.ts';

/** Sends an event in the Standard Webhooks format. Its id is the same on every attempt, so a receiver can drop repeats. */
export async function sendWebhook(endpoint: Endpoint, secret: string, event: GatewayEvent): Promise<void> {
  if (!WEBHOOK_SECRET.test(secret)) throw new Error('its secret is not whsec_ and 24 to 64 bytes in base64');
  const body = JSON.stringify({ type: event.type, timestamp: event.at, data: event });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  const signature = createHmac('sha256', key).update(`${event.id}.${timestamp}.${body}`).digest('base64');
  await post(endpoint, body, {
    'webhook-id': event.id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  });
}
