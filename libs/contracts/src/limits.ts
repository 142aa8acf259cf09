const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  requestBytes: 8 * MIB,
  requestDepth: 64,
  resultBytes: 32 * MIB,
  /** Room for a result that wraps arguments of the greatest depth. */
  resultDepth: 128,
  /** A reply between `resultBytes` and this is still read, so that its outcome is known. */
  upstreamMessageBytes: 64 * MIB,
  definitionBytes: MIB,
  errorChars: 4 * KIB,
  /** Shorter values cannot be told from ordinary text, so they could not be redacted. */
  secretMinChars: 4,
  secretMaxChars: 64 * KIB,
  waitSeconds: 300,
  pageItems: 1000,
} as const;
