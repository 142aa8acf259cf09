import { readFileSync, statSync } from 'node:fs';
import { type Checkpoint, openCheckpoint, splitCheckpoints, TrustedKeys, VerificationFailure } from '@toolgate/proofs';

// Reads the files that an auditor holds.

const COMPACT_JWS = /eyJ[\w-]*\.[\w-]+\.[\w-]+/g;
const JWS_FIELD = /(?<="jws": ?")[\w.-]+/g;
const CHECKPOINT_FIELD = /(?<="checkpoint": ?)"(?:[^"\\]|\\.)*"/g;

/** Node's own error for a folder does not say which path it means. */
export function requireFile(path: string): string {
  if (statSync(path).isDirectory()) throw new Error(`${path} is a folder, and a file is needed.`);
  return path;
}

function readText(file: string): string {
  const bytes = readFileSync(requireFile(file));
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new VerificationFailure(`${file} is not UTF-8 text. Save it with the UTF-8 encoding.`);
  }
}

export function readKeys(file: string): TrustedKeys {
  const text = readText(file);
  try {
    return new TrustedKeys(JSON.parse(text));
  } catch (error) {
    throw new VerificationFailure(`${file} is not a usable JWKS: ${(error as Error).message}`);
  }
}

/** Plain notes, or the `checkpoint` fields of saved JSON: a proof, a webhook's body or an earlier export. */
export function readCheckpoints(file: string, keys: TrustedKeys): Checkpoint[] {
  const text = readText(file);
  const saved = text.match(CHECKPOINT_FIELD)?.map((literal) => JSON.parse(literal) as string);
  const notes = splitCheckpoints(saved?.join('') ?? text);
  if (notes.length === 0) throw new VerificationFailure(`${file} holds no checkpoint.`);
  return notes.map((note, at) =>
    openCheckpoint(note, keys, notes.length === 1 ? file : `Checkpoint ${at + 1} in ${file}`),
  );
}

/** The `jws` fields of saved calls or receipts, whose results may hold other tokens; in any other file, every JWS. */
export async function readReceipts(file: string, keys: TrustedKeys): Promise<string[]> {
  const text = readText(file);
  const receipts = text.match(JWS_FIELD) ?? text.match(COMPACT_JWS) ?? [];
  if (receipts.length === 0) throw new VerificationFailure(`${file} holds no receipt.`);
  for (const [at, jws] of receipts.entries()) {
    const fault = await keys.faultIn(jws);
    if (fault) throw new VerificationFailure(`Receipt ${at + 1} in ${file} is no evidence: ${fault}.`);
  }
  return receipts;
}
