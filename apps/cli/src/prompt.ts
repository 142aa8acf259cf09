import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';

export const canAsk = process.stdin.isTTY === true;

/** Asks on stderr, so that stdout stays fit for a pipe. */
export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  if (hidden) process.stderr.write(question);
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  const closed = new AbortController();
  terminal.once('close', () => closed.abort());
  try {
    return await terminal.question(hidden ? '' : question, { signal: closed.signal });
  } catch {
    throw new Error('\nStopped. Nothing was changed.');
  } finally {
    terminal.close();
    if (hidden) process.stderr.write('\n');
  }
}
