import type { EmailConfig } from '@toolgate/contracts';
import { dial, EgressRefused } from '@toolgate/egress';
import type { Notice } from './notices.ts';
import { type Endpoint, loginOf, SEND_MS, Undeliverable } from './post.ts';

export async function sendEmail(
  { url, allowPrivate }: Endpoint,
  { from, to }: Omit<EmailConfig, 'smtp'>,
  { title, lines, url: link = '' }: Notice,
): Promise<void> {
  const { createTransport } = await import('nodemailer');
  // Read here and not by nodemailer, which would take a proxy or a program to run from the URL's query.
  const server = new URL(url);
  const { protocol, hostname, port: given } = server;
  const secure = protocol === 'smtps:';
  const host = hostname.replace(/^\[|\]$/g, '');
  const port = Number(given) || (secure ? 465 : 587);
  const connection = await dial(host, port, { allowPrivate }).catch((error: unknown) => {
    throw error instanceof EgressRefused ? new Undeliverable(error.message) : error;
  });
  // A server that keeps talking would never trip an idle timeout.
  const deadline = setTimeout(() => connection.destroy(), SEND_MS);
  try {
    const auth = loginOf(server);
    // A password is never sent in the clear.
    const transport = createTransport({
      host,
      port,
      secure,
      auth,
      requireTLS: !secure && auth !== undefined,
      connection,
    });
    await transport.sendMail({ from, to, subject: title, text: [...lines, '', link].join('\n') });
  } finally {
    clearTimeout(deadline);
    connection.destroy();
  }
}
