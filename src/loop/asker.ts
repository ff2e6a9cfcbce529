import type { Problem } from '../model/error.ts';
import type { Approval } from '../model/event.ts';
import type { Finding, StretchChoice } from '../model/finding.ts';

/** Findings with the edits that answer them. */
export interface ShownFix {
  findings: Finding[];
  patch: string;
}

/** The questions that a run may put to a person. Away from a terminal there is no asker. */
export interface Asker {
  /** An empty answer gives up. */
  purpose(): Promise<string>;
  base(problem: Problem): Promise<string>;
  /** Returns those to take in. */
  untracked(paths: string[]): Promise<string[]>;
  /** One choice for each, in order. The patch is empty when no fix has been tried. */
  stretches(questions: ShownFix[]): Promise<StretchChoice[]>;
  showFixes(fixes: ShownFix[]): void;
  approval(
    fixes: ShownFix[],
    message: string,
    problem?: string,
  ): Promise<{ choice: Approval['choice']; dropped: number[] }>;
}
