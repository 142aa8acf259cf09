import { CannotSanitize, checkSpanCount, type Span } from '../spans.ts';
import { TextMap } from '../text-map.ts';
import { compilePatterns, findAll, type Pattern } from './find-all.ts';
import { searchInThread } from './search-thread.ts';

/** A search cannot be interrupted on the main thread, so its worst case, characters times instructions, is limited. */
const MOST_INLINE_STEPS = 500_000;
/** A tenant's patterns get this share of the main thread, and can save up this much. */
const MAIN_THREAD_SHARE = 0.1;
const MOST_SAVED_MS = 100;
/** A result moves to the search thread after this long, which leaves the savings to texts that cannot move. */
const INLINE_RESULT_MS = 5;
const LONGEST_QUEUE_MS = 30_000;

/** One tenant's own patterns, and its allowance of time for them. */
export class TenantPatterns {
  private readonly patterns: Pattern[];
  private readonly longestInlineText: number;
  private savedMs = MOST_SAVED_MS;
  private savedAt = performance.now();
  private lastSearch: Promise<unknown> = Promise.resolve();

  constructor(private readonly sources: Record<string, string>) {
    this.patterns = compilePatterns(sources);
    this.longestInlineText =
      MOST_INLINE_STEPS / Math.max(...this.patterns.map(({ expression }) => expression.programSize()));
  }

  /** For a message or a log's tail, which cannot wait. */
  findNow(text: string): Span[] {
    const found = this.findInline([text], 0, MOST_SAVED_MS);
    if (!found) throw new CannotSanitize('sanitizer.patterns could not search it in time');
    return found.get(text) ?? [];
  }

  /** The spans of each text that has any. */
  async findIn(texts: string[]): Promise<TextMap<Span[]>> {
    return this.findInline(texts, MOST_SAVED_MS / 2, INLINE_RESULT_MS) ?? this.findInThread(texts);
  }

  private findInline(texts: string[], reserveMs: number, limitMs: number): TextMap<Span[]> | undefined {
    if (texts.some((text) => text.length > this.longestInlineText)) return undefined;
    const startedAt = performance.now();
    this.savedMs = Math.min(this.savedMs + (startedAt - this.savedAt) * MAIN_THREAD_SHARE, MOST_SAVED_MS);
    this.savedAt = startedAt;
    const deadline = startedAt + Math.min(this.savedMs - reserveMs, limitMs);
    const found = new TextMap<Span[]>();
    let count = 0;
    try {
      for (const text of texts) {
        const spans = findAll(this.patterns, text, () => performance.now() < deadline);
        if (!spans) return undefined;
        checkSpanCount((count += spans.length));
        if (spans.length > 0) found.set(text, spans);
      }
      return found;
    } finally {
      this.savedMs -= performance.now() - startedAt;
    }
  }

  /** Each tenant has one search in the thread's queue at most, so tenants take turns. */
  private async findInThread(texts: string[]): Promise<TextMap<Span[]>> {
    const queuedAt = performance.now();
    const turn = this.lastSearch.then(() =>
      performance.now() - queuedAt > LONGEST_QUEUE_MS
        ? { problem: "sanitizer.patterns is too busy with this tenant's other results" }
        : searchInThread({ sources: this.sources, texts }),
    );
    this.lastSearch = turn.then(() => {});
    const outcome = await turn;
    if ('problem' in outcome) throw new CannotSanitize(outcome.problem);
    const found = new TextMap<Span[]>();
    for (const [index, spans] of outcome.found) found.set(texts[index] as string, spans);
    return found;
  }
}
