/** Shows on stderr how far a long job is: in place on a terminal, and as a line now and then elsewhere. */
export class Progress {
  private readonly everyMs = process.stderr.isTTY ? 200 : 2000;
  private shownAt = performance.now();
  private isShown = false;

  constructor(
    private readonly verb: string,
    private readonly total: number,
  ) {}

  show(done: number): void {
    if (performance.now() - this.shownAt < this.everyMs || !(this.total > 0)) return;
    this.shownAt = performance.now();
    this.isShown = true;
    const line = `${this.verb}: ${Math.floor(Math.min(done / this.total, 1) * 100)}%`;
    process.stderr.write(process.stderr.isTTY ? `\r${line}` : `${line}\n`);
  }

  end(): void {
    if (this.isShown && process.stderr.isTTY) process.stderr.write('\r\u001B[K');
  }
}
