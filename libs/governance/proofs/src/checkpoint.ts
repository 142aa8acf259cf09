import { hash, verify } from 'node:crypto';
import type { TreeHead } from './merkle-proofs.ts';
import { type TrustedKeys, VerificationFailure } from './trusted-keys.ts';

// Checkpoints follow c2sp.org/tlog-checkpoint, and are signed as in c2sp.org/signed-note.

export interface Checkpoint extends TreeHead {
  origin: string;
}

export interface NoteSigner {
  publicKey: Buffer;
  signBytes(bytes: Buffer): Buffer;
}

const ED25519 = 1;
const KEY_ID_BYTES = 4;
const NOTE = /^((\S+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n)\n((?:— \S+ \S+\n)+)$/;

export function originOf(tenant: string, logId: string): string {
  return `toolgate/${tenant}/${logId}`;
}

function keyIdOf(name: string, publicKey: Buffer): Buffer {
  return hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), Buffer.of(ED25519), publicKey]), 'buffer').subarray(
    0,
    KEY_ID_BYTES,
  );
}

export function signCheckpoint({ origin, size, root }: Checkpoint, signer: NoteSigner): string {
  const text = `${origin}\n${size}\n${root.toString('base64')}\n`;
  const signature = Buffer.concat([keyIdOf(origin, signer.publicKey), signer.signBytes(Buffer.from(text))]);
  return `${text}\n— ${origin} ${signature.toString('base64')}\n`;
}

/** The checkpoint in a note, if a trusted key signed it. Other signatures, such as a witness's, are ignored. */
export function openCheckpoint(note: string, keys: TrustedKeys, called: string): Checkpoint {
  const [, text, origin = '', size, root = '', lines = ''] = NOTE.exec(note) ?? [];
  if (text === undefined)
    throw new VerificationFailure(
      `${called} is not a signed checkpoint: origin, size, root, an empty line and a signature.`,
    );
  const verdicts = lines.split('\n').flatMap((line) => {
    const [, name, encoded = ''] = line.split(' ');
    const signature = Buffer.from(encoded, 'base64');
    const signers = keys.all.filter(
      ({ raw }) => name === origin && keyIdOf(origin, raw).equals(signature.subarray(0, KEY_ID_BYTES)),
    );
    return signers.map(({ key }) => verify(null, Buffer.from(text), key, signature.subarray(KEY_ID_BYTES)));
  });
  if (verdicts.length === 0) throw new VerificationFailure(`${called} has no signature by a key in the JWKS.`);
  if (verdicts.includes(false)) throw new VerificationFailure(`${called} has a signature that is not valid.`);
  return { origin, size: Number(size), root: Buffer.from(root, 'base64') };
}

/** The notes in a file that holds one or more, as an editor or a shell may have saved it. */
export function splitCheckpoints(text: string): string[] {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const notes: string[] = [];
  for (const [at, line] of lines.entries()) {
    const [isSignature, followsSignature] = [line, lines[at - 1] ?? '—'].map((candidate) => candidate.startsWith('—'));
    const start = followsSignature && !isSignature ? '' : (notes.pop() ?? '');
    notes.push(`${start}${isSignature && !followsSignature ? '\n' : ''}${line}\n`);
  }
  return notes;
}
