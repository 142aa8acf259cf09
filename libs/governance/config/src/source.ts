import { SetupError } from '@toolgate/contracts';
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from 'yaml';

export type Path = readonly PropertyKey[];

export interface Fault {
  offset: number;
  message: string;
}

const MOST_FAULTS = 20;

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove or rename one of the two.',
  BAD_INDENT: 'Line it up with its neighbours.',
  MULTIPLE_DOCS: 'Remove the "---" that starts another.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
};

/** A YAML (or JSON) file that can say on which line an entry stands. */
export class ConfigSource {
  readonly document: Document;
  private readonly lines = new LineCounter();

  constructor(
    private readonly file: string,
    text: string,
  ) {
    this.document = parseDocument(text, { lineCounter: this.lines, merge: true, prettyErrors: false });
    // Errors after the first mostly follow from it. A warning, such as an unknown tag, would change a value's meaning.
    const [first] = [...this.document.errors, ...this.document.warnings];
    if (!first) return;
    const fix =
      SYNTAX_FIXES[first.code] ?? 'Check the indentation here, and quote text that has ":", "#", "*" or braces in it.';
    const cause = first.code === 'MULTIPLE_DOCS' ? 'The file holds more than one YAML document' : first.message;
    this.fail([{ offset: first.pos[0], message: `${cause}. ${fix}` }]);
  }

  /** A fault at the entry, or at its nearest parent that is written in the file. */
  faultAt(path: Path, message: string): Fault {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
        : undefined;
      const item = isSeq(node) ? node.items[Number(step)] : undefined;
      offset = ((pair?.key ?? item) as Node | undefined)?.range?.[0] ?? offset;
      node = pair?.value ?? item;
    }
    const name = path
      .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
      .join('')
      .slice(1);
    return { offset, message: `${name || 'The file'} ${message}` };
  }

  fail(faults: Fault[]): never {
    const report = faults
      .toSorted((a, b) => a.offset - b.offset)
      .slice(0, MOST_FAULTS)
      .map(({ offset, message }) => {
        const { line, col } = this.lines.linePos(offset);
        return `${this.file}:${line}:${col}: ${message}`;
      });
    throw new SetupError(report.join('\n'));
  }
}
