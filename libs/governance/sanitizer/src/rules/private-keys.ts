import { addSpan, type Span } from '../spans.ts';

const rule = 'token:private-key';

const SPACE = '(?:[ +]|%20)';
const LABEL = `(?:${SPACE}[A-Z0-9]{1,12}){0,3}${SPACE}PRIVATE${SPACE}KEY(?:${SPACE}BLOCK)?-----`;
/** With the characters of escapes, so that a key reads the same inside JSON or a URL. */
const BASE64 = String.raw`A-Za-z0-9+/=\\%`;

const KEY_EDGE = new RegExp(`-----(?:BEGIN|END)${LABEL}`);
const PIECE = new RegExp(
  `(-----BEGIN${LABEL})|(-----END${LABEL})|(-----(?:BEGIN|END))|(?<![${BASE64}])[${BASE64}]{40}[${BASE64}]*`,
  'g',
);
const PLAIN_BODY = new RegExp(`[${BASE64}\\s]*(?=-----END)`, 'y');
const SHORT_LAST_LINE = new RegExp(`\\s{0,64}[${BASE64}]{1,39}(?=$|[\\r\\n"'….]| ?\\[)`, 'y');
/** A whole PEM file in base64, as in a Kubernetes secret. The prefix spells "-----BEGIN". */
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z0-9+/]{64}[A-Za-z0-9+/]*={0,2}/g;

/** Room between the lines of a key for quotes, line numbers or a file name, and before the first for its headers. */
const LINE_GAP = 160;
const HEADER_GAP = 400;

interface Block {
  start: number;
  end: number;
  hasHeader: boolean;
  hasBody: boolean;
}

/** Four in ten characters of base64 are capitals, which names, paths and hashes do not come near. */
function looksEncoded(text: string): boolean {
  const sample = text.slice(0, 256).replaceAll(/\s/g, '');
  return sample.length >= 12 && /[a-z]/.test(sample) && sample.replaceAll(/[^A-Z]/g, '').length * 5 >= sample.length;
}

function matchAt(sticky: RegExp, text: string, at: number): string {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0] ?? '';
}

/** Finds PEM, OpenSSH and PGP private keys. A first or last line with no key beside it is only a mention. */
export function findPrivateKeys(text: string, spans: Span[]): void {
  if (text.includes('PRIVATE') && KEY_EDGE.test(text)) findArmored(text, spans);
  if (!text.includes('LS0tLS1CRUdJTi')) return;
  for (const { 0: encoded, index } of text.matchAll(ENCODED_PEM)) {
    if (KEY_EDGE.test(Buffer.from(encoded, 'base64').toString('latin1')))
      addSpan(spans, { start: index, end: index + encoded.length, rule });
  }
}

/** Follows lines of base64 from a header or up to a footer, so that a key cut off at either end is found too. */
function findArmored(text: string, spans: Span[]): void {
  let block: Block | undefined;
  PIECE.lastIndex = 0;
  for (let match; (match = PIECE.exec(text));) {
    const { 0: piece, 1: header, 2: footer, 3: otherArmor, index: start } = match;
    const end = start + piece.length;
    if (block && (header || otherArmor || start - block.end > (block.hasBody ? LINE_GAP : HEADER_GAP))) {
      addCutOff(text, block, spans);
      block = undefined;
    }
    if (header) {
      // Lines of any width count when nothing else stands between header and footer.
      const body = matchAt(PLAIN_BODY, text, end);
      const hasBody = looksEncoded(body);
      block = { start, end: hasBody ? end + body.length : end, hasHeader: true, hasBody };
      PIECE.lastIndex = block.end;
    } else if (footer) {
      if (block?.hasBody) addSpan(spans, { start: block.start, end, rule });
      block = undefined;
    } else if (!otherArmor && (block?.hasBody || looksEncoded(piece))) {
      block = { start: block?.start ?? start, end, hasHeader: block?.hasHeader ?? false, hasBody: true };
    }
  }
  if (block) addCutOff(text, block, spans);
}

function addCutOff(text: string, { start, end: lastPiece, hasHeader, hasBody }: Block, spans: Span[]): void {
  if (!hasHeader) return;
  const lastLine = matchAt(SHORT_LAST_LINE, text, lastPiece);
  if (!hasBody && !looksEncoded(lastLine)) return;
  let end = lastPiece + lastLine.length;
  // These escape the quote that follows.
  while (text[end - 1] === '\\') end--;
  addSpan(spans, { start, end, rule });
}
