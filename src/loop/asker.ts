import type { BuildAnswer, BuildQuestion } from '../model/build.ts';
import type { Problem } from '../model/error.ts';
import type { Finding, StretchChoice } from '../model/finding.ts';
import type { Approval } from '../model/fix.ts';

/** Findings with the edits that answer them. */
export interface ShownFix {
  findings: Finding[];
  patch: string;
}

export type StretchAnswer = StretchChoice | { dismiss: string };

/** The questions that a run may put to a person. Away from a terminal there is no asker. */
export interface Asker {
  /** An empty answer gives up. */
  purpose(): Promise<string>;
  base(problem: Problem): Promise<string>;
  /** Returns those to take in. */
  untracked(paths: string[]): Promise<string[]>;
  /** Whether to run the project's test command after each fix. */
  check(command: string): Promise<boolean>;
  /** One answer for each, in order. */
  stretches(findings: Finding[]): Promise<StretchAnswer[]>;
  /** Undefined leaves it for later, and pauses the run. */
  buildQuestion(question: BuildQuestion): Promise<BuildAnswer | undefined>;
  commitBuild(patch: string, message: string): Promise<boolean>;
  showFixes(fixes: ShownFix[]): void;
  approval(
    fixes: ShownFix[],
    message: string,
    problem?: string,
  ): Promise<{ choice: Approval['choice']; dropped: number[] }>;
}
