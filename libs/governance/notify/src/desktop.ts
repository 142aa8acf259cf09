import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '@toolgate/contracts';
import type { Notice } from './notices.ts';
import { escapeMarkup } from './chat.ts';
import { SEND_MS, Undeliverable } from './post.ts';

/** What a notifier needs in order to find the user's desktop, and nothing of Toolgate's. */
const DESKTOP_VARIABLES = [
  'PATH',
  'HOME',
  'LANG',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
];
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** The text goes in arguments of its own, so it is never read as a command or a script. */
export async function sendToDesktop({ title, lines, url }: Notice): Promise<void> {
  const body = [...lines, ...(url ? [url] : [])].join('\n');
  // notify-send reads backslash escapes in the body, and the desktop reads markup.
  const [program, args] =
    process.platform === 'darwin'
      ? ['osascript', [...APPLESCRIPT.flatMap((line) => ['-e', line]), title, body]]
      : ['notify-send', ['--app-name=Toolgate', '--', title, escapeMarkup(body).replaceAll('\\', '\\\\')]];
  const env = Object.fromEntries(DESKTOP_VARIABLES.map((name) => [name, process.env[name]]));
  try {
    await promisify(execFile)(program, args, { env, timeout: SEND_MS });
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Undeliverable(isMissing ? `${program} is not installed` : messageOf(error));
  }
}
