import type { Freeze } from '../git/freeze.ts';

/** Less than a snapshot of a large tree takes, during which it can miss an edit too. */
const FRESH_MS = 50;

/** The comparison after the last call, for a commit that follows at once and would only repeat it. */
export class LastComparison {
  private kept?: { found: Freeze; at: number };

  keep(found: Freeze): void {
    this.kept = { found, at: performance.now() };
  }

  /** Before anything that may write to the repository, start a program or wait for the user. */
  forget(): void {
    this.kept = undefined;
  }

  /** It serves once, and only while it is fresh. */
  take(): Freeze | undefined {
    const { kept } = this;
    this.forget();
    return kept && performance.now() - kept.at < FRESH_MS ? kept.found : undefined;
  }
}
