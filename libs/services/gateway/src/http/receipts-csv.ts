import { LIMITS, type Page, type PageQuery, type Receipt } from '@toolgate/contracts';

/** Without it, Excel reads UTF-8 as a local code page. */
const BYTE_ORDER_MARK = '\uFEFF';
/** What a spreadsheet would take for a formula, a number, a date or a truth value. */
const NOT_TEXT = /^(\P{L}|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]?\d)/iu;
/** Where lists are separated by semicolons, a spreadsheet starts a new cell after one, quoted or not. */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@])/g;

/** A name that someone chose. A leading apostrophe keeps it text. */
export function textCell(text: string | null): string {
  if (!text) return '';
  const safe = (NOT_TEXT.test(text) ? `'${text}` : text).replace(FORMULA_AFTER_SEMICOLON, ";'");
  return /[",;\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

const COLUMNS: Record<string, (receipt: Receipt) => string | number | null> = {
  id: (receipt) => receipt.id,
  callId: (receipt) => receipt.callId,
  startedAt: (receipt) => receipt.startedAt,
  endedAt: (receipt) => receipt.endedAt,
  tenant: (receipt) => textCell(receipt.tenant),
  agent: (receipt) => textCell(receipt.agent),
  user: (receipt) => textCell(receipt.user),
  runId: (receipt) => textCell(receipt.runId),
  environment: (receipt) => textCell(receipt.environment),
  tool: (receipt) => textCell(receipt.tool),
  class: (receipt) => receipt.class.effective,
  risk: (receipt) => receipt.risk,
  status: (receipt) => receipt.status,
  code: (receipt) => receipt.decision.code,
  rule: (receipt) => textCell(receipt.decision.rule),
  decidedBy: (receipt) => textCell(receipt.approval?.decisions.map(({ by }) => by).join(', ') ?? null),
  durationMs: (receipt) => receipt.usage.durationMs,
  cost: (receipt) => receipt.usage.cost,
  requestHash: (receipt) => receipt.requestHash,
  resultHash: (receipt) => receipt.resultHash,
  jws: (receipt) => receipt.jws,
};

/** RFC 4180, one page of receipts at a time. */
export async function* csvOf(list: (page: PageQuery) => Promise<Page<Receipt>>): AsyncGenerator<string, void> {
  let head = `${BYTE_ORDER_MARK}${Object.keys(COLUMNS).join(',')}\r\n`;
  let cursor: string | undefined;
  do {
    const { items, nextCursor } = await list({ limit: LIMITS.pageItems, cursor });
    yield (
      head +
      items
        .map(
          (receipt) =>
            `${Object.values(COLUMNS)
              .map((cell) => cell(receipt))
              .join(',')}\r\n`,
        )
        .join('')
    );
    head = '';
    cursor = nextCursor ?? undefined;
  } while (cursor !== undefined);
}
