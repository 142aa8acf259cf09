import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '@toolgate/digest';

const PER_MESSAGE = 50;
const PAUSE_MS = 5;
const MOST_WAITING = 5000;

/** Carries a line of text to every process that is listening just then. */
export interface Channel {
  publish(text: string): Promise<unknown>;
  close(): Promise<unknown>;
}

export type OpenChannel = (receive: (text: string) => void) => Channel;

/**
 * Tells the other processes to look at the store now. A signal holds only a name, and may be lost or forged: each has a
 * poll behind it, and whoever gets one reads the truth from the store.
 */
export class Signals {
  private readonly id = newId('sender');
  private readonly handlers = new Map<string | undefined, (name: string) => void>();
  private readonly waiting = new Set<string>();
  private readonly channel: Channel | undefined;
  private isSending = false;

  /** With no channel, there is no other process to tell. */
  constructor(open?: OpenChannel) {
    this.channel = open?.((text) => this.receive(text));
  }

  on(topic: string, handle: (name: string) => void): void {
    this.handlers.set(topic, handle);
  }

  send(topic: string, name: string): void {
    if (!this.channel || this.waiting.size >= MOST_WAITING) return;
    this.waiting.add(`${topic}\t${name}`);
    if (!this.isSending) void this.flush(this.channel);
  }

  async close(): Promise<void> {
    await this.channel?.close();
  }

  private async flush(channel: Channel): Promise<void> {
    this.isSending = true;
    while (this.waiting.size > 0) {
      const all = [...this.waiting];
      this.waiting.clear();
      while (all.length > 0)
        await channel.publish([this.id, ...all.splice(0, PER_MESSAGE)].join('\n')).catch(() => undefined);
      await sleep(PAUSE_MS);
    }
    this.isSending = false;
  }

  private receive(text: string): void {
    const [sender, ...signals] = text.split('\n');
    if (sender === this.id) return;
    for (const [topic, name = ''] of signals.map((signal) => signal.split('\t'))) this.handlers.get(topic)?.(name);
  }
}
