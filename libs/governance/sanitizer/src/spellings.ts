/** Shorter runs of base64 would turn up by chance in any large image. */
const LEAST_BASE64_CHARS = 8;

/**
 * The ways a value can be written, apart from escapes and line breaks, which the scanner reads through.
 */
export function spellingsOf(value: string): Set<string> {
  const spellings = new Set<string>();
  // Programs often trim a value that was stored with its final newline.
  for (const text of new Set([value, value.trim()])) {
    const bytes = Buffer.from(text);
    const hex = bytes.toString('hex');
    // Percent-encoding spells out UTF-8 bytes, and forms write a space as "+".
    for (const plain of [text, bytes.toString('latin1')]) spellings.add(plain).add(plain.replaceAll(' ', '+'));
    spellings.add(hex).add(hex.toUpperCase());
    for (const base64 of base64Spellings(bytes))
      spellings.add(base64).add(base64.replaceAll('+', '-').replaceAll('/', '_'));
  }
  return new Set([...spellings].map((spelling) => spelling.replace(/[\r\n]/g, '')));
}

/** On its own, and at each of the three alignments inside longer data, less the characters that its neighbours share. */
function base64Spellings(bytes: Buffer): string[] {
  const alone = bytes.toString('base64');
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6)),
  );
  return [alone, alone.replace(/=+$/, ''), ...inside].filter((spelling) => spelling.length >= LEAST_BASE64_CHARS);
}
