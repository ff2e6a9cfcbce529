import type { Breach, GateRule } from './breach.ts';
import type { BuildChoice, BuildQuestion } from './build.ts';
import type { BuildReport } from './build-report.ts';
import type { Helper, RoundStatus } from './call.ts';
import type { Mode, SkippedFile } from './change.ts';
import type { CheckResult } from './check.ts';
import type { Unreviewed } from './commit.ts';
import type { Contract, ContractSource } from './contract.ts';
import type { Problem } from './error.ts';
import type { Claim, FixCheck, Lens, Outcome, Recurrence, Severity, StretchChoice } from './finding.ts';
import type { Halt, Verdict } from './outcome.ts';
import type { Size } from './size.ts';

export const REPORT_VERSION = 1;

export const EXIT_CODES: Record<Verdict, number> = {
  pass: 0,
  empty: 0,
  error: 2,
  findings: 10,
  incomplete: 20,
  paused: 30,
  mutated: 40,
};
export const INTERRUPT_EXIT_CODE = 130;

export interface StageReport {
  name: string;
  /** For a panel's finder, which is named for its lens: the agent that served it. */
  agent?: string;
  model: string | null;
  modelSource: string | null;
  status: RoundStatus | 'skipped';
  /** How the stage ended, in words. */
  reason: string;
  required: boolean;
  rounds: RoundReport[];
}

export interface RoundReport {
  status: RoundStatus;
  cached: boolean;
  model?: string;
  reason?: string;
  seconds?: number;
  /** How many parts the change was reviewed in, when it was too large for one. */
  parts?: number;
}

export interface FindingReport extends Claim {
  id: string;
  sources: string[];
  rule?: string;
  outcome: Outcome;
  reason: string;
  reReviewed: boolean;
  disputed?: boolean;
  /** The file that holds its fix, when the fix was held back. */
  parkedPatch?: string;
  /** The gate's rules that its fix broke. */
  breaches?: Breach[];
  /** The check for which its fix was rolled back. */
  failedCheck?: { run: string; output: string };
  /** The earlier run that settled it. */
  settledIn?: string;
  /** The same from run to run while the file, the line's text and the rule or category are. */
  fingerprint: string;
  /** The panel's finders that raised it. */
  lenses?: Lens[];
  /** The verifier could neither confirm nor refute it. */
  uncertain?: boolean;
  /** When it is `refined`, `fix` is the refined one. */
  fixCheck?: Omit<FixCheck, 'fix'>;
  /** Earlier runs raised it too: how many, and the first of them. */
  recurring?: Recurrence;
  /** Under `--suggest`: a fix that passed the gate. The text is left out when it is long, is not UTF-8 or shows a secret. */
  patch?: string;
  patchFile?: string;
  /** The other findings that the same patch fixes. */
  patchAlsoFixes?: string[];
  /** Under `--suggest`: why it has no patch. `breaches` is set too when the gate held one back. */
  noPatchReason?: string;
}

/** How many findings a panel had after each of its steps. */
export interface PanelReport {
  lenses: Lens[];
  found: number;
  /** Refuted or not actionable. */
  rejected: number;
  deferred: number;
  /** Still open after verifying, the uncertain ones included. */
  verified: number;
  uncertain: number;
  /** Open for want of a verdict. */
  unverified: number;
  /** Open once duplicates were merged. */
  merged: number;
  /** Null when no proposed fix was checked: there was none, or that step failed and a note says so. */
  fixes: Record<FixCheck['status'], number> | null;
}

export interface QuestionReport {
  id: string;
  text: string;
  choices: string[];
  /** `verifier` when no fix has been tried, so that there is no patch either. */
  rules: (GateRule | 'verifier')[];
  patch?: string;
  recommended: StretchChoice | BuildChoice;
  why: string;
  /** A build's question is about no finding, and has these instead of `rules`. */
  kind?: BuildQuestion['kind'];
  summary?: string[];
}

export interface FollowUp extends Pick<Claim, 'file' | 'line' | 'severity' | 'claim' | 'fix'> {
  id: string;
  kind: 'deferred' | 'held-back' | 'stopgap';
  reason: string;
  settledIn?: string;
  patch?: string;
}

export interface SizeReport {
  /** The change without the run's fixes, and with them. */
  before: Size;
  after: Size;
  /** The findings whose full fixes outgrew the contract and did not land, and the sum of their patches. */
  heldBack: Size & { ids: string[] };
}

export interface CheckReport extends CheckResult {
  /** It was red before any fix landed, too. */
  wasRedBefore: boolean;
}

export interface Report {
  formatVersion: typeof REPORT_VERSION;
  run: string | null;
  verdict: Verdict;
  /** Only a review has it. */
  failOn?: Severity;
  panel?: PanelReport;
  build?: BuildReport;
  mode: Mode | null;
  base: string | null;
  coverage?: string;
  contract: Contract | null;
  contractSource?: ContractSource;
  stages: StageReport[];
  helpers: Helper[];
  findings: FindingReport[];
  summary: { filesReviewed: number } & Record<Severity, number>;
  skippedFiles: SkippedFile[];
  truncated: boolean;
  checks: CheckReport[];
  commits: string[];
  /** What hooks put into those commits. */
  unreviewed: (Unreviewed & { commit: string })[];
  /** For fixes that are in the tree and in no commit. */
  trailers: string[];
  questions: QuestionReport[];
  followUps: FollowUp[];
  size: SizeReport | null;
  /** Those that were paid for. */
  calls: number;
  cachedAnswers: number;
  /** The sum over the calls that reported any, and how many did not. Null when none did. */
  tokens: { input: number; cachedInput: number | null; output: number; callsWithout: number } | null;
  notes: string[];
  /** What stands between this run and `pass`, each with its way on. */
  obstacles: Problem[];
  stopped?: Halt;
  workDirectory?: string;
  error?: Problem;
}
