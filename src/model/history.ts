import type { Problem } from './error.ts';
import type { Outcome } from './finding.ts';
import type { Verdict } from './outcome.ts';
import type { Plan } from './plan.ts';
import type { BranchMove } from './undo.ts';

/** One line of `lapping log`. */
export interface RunSummary {
  run: string;
  kind: Plan['preset'] | 'undo' | 'redo' | 'unreadable';
  /** `killed`: its process went away before the run had stopped. */
  state: 'running' | 'killed' | 'ended';
  /** Null for what is not a review. `paused` for a run that has not ended. */
  verdict: Verdict | null;
  startedAt: string | null;
  updatedAt: string | null;
  branch: string | null;
  goal: string | null;
  commits: string[];
  findings: Record<Outcome, number>;
  calls: number;
  /** The undo by which its work is out of the repository. */
  undoneBy?: string;
  /** For an undo or a redo, the run whose work it is about. */
  origin?: string;
  /** Why it did not pass, each with its way on. */
  obstacles: Problem[];
}

export interface UndoReport {
  formatVersion: 1;
  /** The undo's own id; null when the target had changed nothing. */
  run: string | null;
  target: string;
  /** The run whose work is taken out or, in a redo, brought back. */
  origin: string;
  outcome: 'undone' | 'redone' | 'nothing-to-undo' | 'unfinished' | 'abandoned';
  reason?: string;
  branch: string | null;
  /** The branch that was checked out before, if it was another. */
  switchedFrom?: string;
  /** For a run that switched branches: those that were made, moved or deleted. */
  branches?: BranchMove[];
  /** Where HEAD is afterwards. */
  head: string | null;
  /** The commits that left their branches, or returned to them. */
  commits: string[];
  files: string[];
  index: string[];
  /** Files in which later edits were kept. */
  merged: string[];
  /** Files whose edits by a commit hook were taken back too. A save at that moment cannot be told from those. */
  hookEdits: string[];
  /** How many receipts were taken back, or brought back. */
  receipts?: number;
}
