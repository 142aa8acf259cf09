import { isJsonObject, LIMITS, type Redaction } from '@toolgate/contracts';
import { Scanner } from './scanner.ts';
import { spellingsOf } from './spellings.ts';

export interface KnownSecret {
  /** Named in receipts and in place of the value, such as `secret:docs-token`. */
  rule: string;
  value: string;
}

/** Counts redactions by rule. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(rule: string): void {
    this.counts.set(rule, (this.counts.get(rule) ?? 0) + 1);
  }

  toList(): Redaction[] {
    return [...this.counts].map(([rule, count]) => ({ rule, count }));
  }
}

export class TooDeep extends Error {}

/** Removes one tenant's secret values from text. What it returns is also well-formed Unicode, as RFC 8785 requires. */
export class Redactor {
  private readonly scanner: Scanner | undefined;

  constructor(secrets: KnownSecret[]) {
    const needles = secrets.flatMap(({ rule, value }) => [...spellingsOf(value)].map((text) => ({ text, rule })));
    this.scanner = needles.length > 0 ? new Scanner(needles) : undefined;
  }

  /**
   * Secrets are found in the whole text, and then it is cut to `chars`. The cut is measured in the text as it came, so
   * that no amount of redaction brings into view a far edge where something else has split a secret.
   */
  text(text: string, tally?: Tally, chars = Infinity): string {
    const shown = this.between(text, 0, chars, tally);
    return text.length > chars ? `${shown}… [cut at ${chars} characters]` : shown;
  }

  /** The end of a log, cut in the same way. */
  tail(text: string): string {
    return this.between(text, Math.max(text.length - LIMITS.errorChars, 0), Infinity);
  }

  /** An error's text. */
  message(text: string, tally?: Tally): string {
    return this.text(text, tally, LIMITS.errorChars);
  }

  /** A copy of a JSON value with its strings, keys and numbers redacted, and then each string cut to `textChars`. */
  value(value: unknown, tally?: Tally, textChars = Infinity, depth = 1): unknown {
    if (typeof value === 'string') return this.text(value, tally, textChars);
    if (typeof value === 'number') return this.number(value, tally);
    if (!Array.isArray(value) && !isJsonObject(value)) return value;
    if (depth > LIMITS.resultDepth) throw new TooDeep(`it is nested more than ${LIMITS.resultDepth} levels deep`);
    const redact = (item: unknown): unknown => this.value(item, tally, textChars, depth + 1);
    if (Array.isArray(value)) return value.map(redact);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key, tally), redact(item)]));
  }

  private between(text: string, from: number, to: number, tally?: Tally): string {
    const spans = this.scanner?.find(text).filter(({ start, end }) => end > from && start < to) ?? [];
    let redacted = '';
    let kept = from;
    for (const { start, end, rule } of spans.toSorted((a, b) => a.start - b.start)) {
      if (start >= kept || redacted === '') {
        redacted += `${text.slice(kept, start)}[redacted ${rule}]`;
        tally?.add(rule);
      }
      kept = Math.max(kept, end);
    }
    return (redacted + text.slice(kept, to)).toWellFormed();
  }

  private number(value: number, tally?: Tally): unknown {
    // JSON.parse reads 1e999 as Infinity, which JSON cannot write.
    if (!Number.isFinite(value)) return null;
    if (!this.scanner) return value;
    const redacted = this.text(String(value), tally);
    return redacted === String(value) ? value : redacted;
  }
}
