import type { Redaction } from '@toolgate/contracts';
import { type Cover, marker } from './spans.ts';

/** Counts redactions by rule. */
export class Tally {
  private readonly counts = new Map<string, number>();

  /** Writes a span's marker, and counts it. */
  readonly mark: Cover = (span, text) => {
    this.counts.set(span.rule, (this.counts.get(span.rule) ?? 0) + 1);
    return marker(span, text);
  };

  toList(): Redaction[] {
    return [...this.counts].map(([rule, count]) => ({ rule, count }));
  }
}
