/** Shorter runs of base64 would turn up by chance in any large image. */
const LEAST_BASE64_CHARS = 8;

/** The ways a value can be written, apart from escapes and line breaks, which the scanner reads through. */
export function spellingsOf(value: string): Set<string> {
  const spellings = new Set<string>();
  // Programs often trim a value that was stored with its final newline.
  for (const text of new Set([value, value.trim()])) {
    const bytes = Buffer.from(text);
    const hex = bytes.toString('hex');
    // With the usual escapes as spellings of their own, the scanner also finds a value that was escaped twice.
    for (const written of [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text.toWellFormed())]) {
      // Percent-encoding spells out UTF-8 bytes, and forms write a space as "+".
      for (const plain of [written, Buffer.from(written).toString('latin1')])
        spellings.add(plain).add(plain.replaceAll(' ', '+'));
    }
    // Read as a JSON number, a long run of digits is rounded, and most of it is still there.
    if (/^[1-9]\d{15,99}$/.test(text)) spellings.add(String(Number(text)));
    spellings.add(hex).add(hex.toUpperCase());
    for (const base64 of base64Spellings(bytes))
      spellings.add(base64).add(base64.replaceAll('+', '-').replaceAll('/', '_'));
  }
  return spellings;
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
