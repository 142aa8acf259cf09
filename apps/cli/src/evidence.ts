import { readFileSync } from 'node:fs';
import { type Checkpoint, openCheckpoint, splitCheckpoints, TrustedKeys, VerificationFailure } from '@toolgate/proofs';

// Reads the files that an auditor holds.

const COMPACT_JWS = /eyJ[\w-]*\.[\w-]+\.[\w-]+/g;

function readText(file: string): string {
  const bytes = readFileSync(file);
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

export function readCheckpoints(file: string, keys: TrustedKeys): Checkpoint[] {
  const notes = splitCheckpoints(readText(file));
  if (notes.length === 0) throw new VerificationFailure(`${file} holds no checkpoint.`);
  return notes.map((note, at) =>
    openCheckpoint(note, keys, notes.length === 1 ? file : `Checkpoint ${at + 1} in ${file}`),
  );
}

/** Every JWS in the file, which may hold bare ones, calls, receipts or CSV. */
export async function readReceipts(file: string, keys: TrustedKeys): Promise<string[]> {
  const receipts = readText(file).match(COMPACT_JWS) ?? [];
  if (receipts.length === 0) throw new VerificationFailure(`${file} holds no receipt.`);
  for (const [at, jws] of receipts.entries()) {
    const fault = await keys.faultIn(jws);
    if (fault) throw new VerificationFailure(`Receipt ${at + 1} in ${file} is no evidence: ${fault}.`);
  }
  return receipts;
}
