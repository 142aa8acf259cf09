import { type Checkpoint, openCheckpoint } from './checkpoint.ts';
import { GrowingTree, leafHash } from './merkle-tree.ts';
import { type TrustedKeys, VerificationFailure } from './trusted-keys.ts';

/** Signatures are checked this many at a time, on the thread pool. */
const WINDOW = 256;

/** What the auditor held before the export was made. */
export interface Evidence {
  checkpoints: Checkpoint[];
  /** Compact JWSs. */
  receipts: string[];
}

export interface Verified extends Checkpoint {
  /** How many entries from the start a held checkpoint vouches for, or null when none was given. */
  provenThrough: number | null;
}

interface ExportLine {
  index?: unknown;
  jws?: unknown;
  checkpoint?: unknown;
}

/** Checks an export in one pass, in memory that does not grow with it. Throws a VerificationFailure at the first fault. */
export async function verifyExport(
  lines: AsyncIterable<string> | Iterable<string>,
  keys: TrustedKeys,
  held: Evidence,
): Promise<Verified> {
  const tree = new GrowingTree();
  const rootsAt = new Map(held.checkpoints.map(({ size }) => [size, tree.root()]));
  const unseen = new Set(held.receipts);
  const unchecked: string[] = [];
  const checkSignatures = async (): Promise<void> => {
    const firstIndex = tree.size - unchecked.length;
    const faults = await Promise.all(unchecked.splice(0).map((jws) => keys.faultIn(jws)));
    const bad = faults.findIndex(Boolean);
    if (bad >= 0) throw new VerificationFailure(`Bad entry at index ${firstIndex + bad}: ${faults[bad]}.`);
  };

  let note: string | undefined;
  let lineNumber = 0;
  for await (const text of lines) {
    lineNumber++;
    if (text.trim() === '') continue;
    const line = parseLine(text);
    const fault = faultInLine(line, tree.size, note !== undefined);
    // An earlier entry's fault is the one to name.
    if (fault || unchecked.length === WINDOW) await checkSignatures();
    if (fault) throw new VerificationFailure(`Line ${lineNumber} ${fault}.`);
    if (typeof line.checkpoint === 'string') note = line.checkpoint;
    else {
      const jws = line.jws as string;
      unchecked.push(jws);
      tree.append(leafHash(jws));
      if (unseen.size > 0) unseen.delete(jws);
      if (rootsAt.has(tree.size)) rootsAt.set(tree.size, tree.root());
    }
  }
  await checkSignatures();

  if (note === undefined)
    throw new VerificationFailure(`The export ends at index ${tree.size} without a checkpoint, so it is cut short.`);
  const head = openCheckpoint(note, keys, "The export's checkpoint");
  if (head.size !== tree.size)
    throw new VerificationFailure(
      `The checkpoint's root covers ${head.size} entries, and the export has ${tree.size}: they part at index ${Math.min(head.size, tree.size)}.`,
    );
  if (!head.root.equals(tree.root()))
    throw new VerificationFailure(
      'The root of the entries is not the root in the checkpoint: an entry was replaced, or their order was changed.',
    );
  if (unseen.size > 0)
    throw new VerificationFailure(
      `${unseen.size} of the receipts that you hold ${unseen.size === 1 ? 'is' : 'are'} not in the export.`,
    );
  return { ...head, provenThrough: checkHeld(held.checkpoints, head, rootsAt) };
}

function parseLine(text: string): ExportLine {
  try {
    return Object(JSON.parse(text.trim())) as ExportLine;
  } catch {
    return {};
  }
}

function faultInLine(
  { index, jws, checkpoint }: ExportLine,
  expected: number,
  isPastCheckpoint: boolean,
): string | undefined {
  if (isPastCheckpoint) return 'follows the checkpoint, which must be the last line';
  if (typeof checkpoint === 'string' && jws === undefined) return undefined;
  if (typeof jws !== 'string' || checkpoint !== undefined)
    return `should hold index ${expected}, and is neither {index, jws} nor {checkpoint} in UTF-8 JSON`;
  return index === expected
    ? undefined
    : `has index ${JSON.stringify(index)} where index ${expected} should be: an entry is missing or out of order`;
}

function checkHeld(checkpoints: Checkpoint[], head: Checkpoint, rootsAt: Map<number, Buffer>): number | null {
  const [any] = checkpoints;
  if (!any) return null;
  // A file that the timer appends to also holds the checkpoints of other tenants, and of logs from before a restore.
  const ofThisLog = checkpoints.filter(({ origin }) => origin === head.origin);
  if (ofThisLog.length === 0)
    throw new VerificationFailure(
      `The export is of the log ${head.origin}, and the checkpoint that you hold is of ${any.origin}.`,
    );
  for (const { size, root } of ofThisLog) {
    if (size > head.size)
      throw new VerificationFailure(
        `The checkpoint that you hold covers ${size} entries, and the export stops at index ${head.size}: entries were dropped.`,
      );
    if (!rootsAt.get(size)?.equals(root))
      throw new VerificationFailure(
        `The root of the first ${size} entries is not the root in the checkpoint that you hold: history was rewritten.`,
      );
  }
  return ofThisLog.reduce((most, { size }) => Math.max(most, size), 0);
}
