import { type AppliedConfig, approvalUrl, type GatewayEvent } from '@toolgate/contracts';
import {
  accessNotice,
  approvalNotice,
  type Endpoint,
  type Notice,
  type Delivery,
  sendEmail,
  sendToDesktop,
  sendToSlack,
  sendToTeams,
  sendWebhook,
  WEBHOOK_SINK,
} from '@toolgate/notify';
import type { Parts } from '../parts.ts';
import { openReferences, openUrl } from '../tenants/open-references.ts';

const CHANNELS = ['slack', 'teams', 'email', 'desktop'] as const;

/** Who is to be sent which of the events. `events` is called only if the tenant has anyone to tell. */
export function deliveriesOf({ webhooks, notify }: AppliedConfig, events: () => GatewayEvent[]): Delivery[] {
  const sinks: [sink: string, types: string[]][] = [
    ...Object.entries(webhooks).map(([name, webhook]): [string, string[]] => [WEBHOOK_SINK + name, webhook.events]),
    ...CHANNELS.filter((channel) => notify[channel]).map((channel): [string, string[]] => [
      channel,
      ['ToolApprovalRequest', 'AccessRequest'],
    ]),
  ];
  if (sinks.length === 0) return [];
  return events().flatMap((event) =>
    sinks.filter(([, types]) => types.includes(event.type)).map(([sink]) => ({ sink, event })),
  );
}

/** A stored event as its readers get it. */
export function present(event: GatewayEvent, { outbox, publicUrl }: Pick<Parts, 'outbox' | 'publicUrl'>): GatewayEvent {
  return event.type === 'ToolApprovalRequest'
    ? { ...event, url: approvalUrl(publicUrl(), event.approvalId) }
    : outbox.unseal(event.tenant, event);
}

/** Sends one delivery by the config as it is now. One whose sink has been removed is dropped. */
export async function deliver(
  { sink, event: stored }: Delivery,
  parts: Pick<Parts, 'snapshots' | 'calls' | 'outbox' | 'publicUrl'>,
): Promise<void> {
  const snapshot = parts.snapshots.of(stored.tenant);
  const { webhooks, notify } = snapshot.config;
  const event = present(stored, parts);
  if (sink.startsWith(WEBHOOK_SINK)) {
    const name = sink.slice(WEBHOOK_SINK.length);
    const webhook = Object.hasOwn(webhooks, name) ? webhooks[name] : undefined;
    if (webhook)
      await sendWebhook(
        openUrl(webhook.url, { kind: 'webhooks', name }, snapshot),
        openReferences(webhook.secret, snapshot),
        event,
      );
    return;
  }
  const notice = await noticeOf(event, parts);
  if (!notice) return;
  const open = (url: string): Endpoint => openUrl(url, { kind: 'notify', name: sink }, snapshot);
  if (sink === 'slack' && notify.slack) await sendToSlack(open(notify.slack), notice);
  if (sink === 'teams' && notify.teams) await sendToTeams(open(notify.teams), notice);
  if (sink === 'email' && notify.email) await sendEmail(open(notify.email.smtp), notify.email, notice);
  if (sink === 'desktop' && notify.desktop) await sendToDesktop(notice);
}

/** Nobody needs to hear of an approval that has been decided or has expired. */
async function noticeOf(event: GatewayEvent, { calls }: Pick<Parts, 'calls'>): Promise<Notice | undefined> {
  if (event.type === 'AccessRequest') return accessNotice(event);
  if (event.type !== 'ToolApprovalRequest') return undefined;
  const status = await calls.statusOf({ tenant: event.tenant }, event.callId);
  return status === 'awaiting_approval' ? approvalNotice(event) : undefined;
}
