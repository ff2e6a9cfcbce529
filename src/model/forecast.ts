import type { Mode } from './change.ts';
import type { Contract } from './contract.ts';
import type { Allowance } from './plan.ts';
import type { Room } from './quota.ts';

export interface CallRange {
  least: number;
  /** Without retries, and without the extra fix calls of a batch that is refused or breaks a check. */
  most: number;
}

export interface StageForecast {
  name: string;
  /** Null for the rules. */
  agent: string | null;
  model: string | null;
  modelSource: string | null;
  cap: number;
  /** Why it would not run. */
  skipped?: string;
  /** Its first review of this very change is in the cache. */
  cached: boolean;
  calls: CallRange;
  /** For its first review. Null when this repository has recorded no tokens of its agent. */
  expectedTokens: number | null;
  quota?: { level: Room['level']; reason: string; resetsAt?: string };
}

/** What `--dry-run` prints. It has no verdict, since nothing was reviewed. */
export interface Forecast {
  formatVersion: 1;
  dryRun: true;
  mode: Mode;
  base: string | null;
  coverage: string;
  /** Null when a model would have to draft it. */
  contract: Contract | null;
  files: number;
  diffBytes: number;
  stages: StageForecast[];
  calls: CallRange;
  /** The first reviews, and what earlier runs spent beyond theirs. Null unless every stage's are known. */
  expectedTokens: number | null;
  /** How many earlier runs the tokens are worked out from. */
  runsMeasured: number;
  budget: Allowance;
  /** Only for a build: the plan's steps that are left. */
  steps?: { number: number; title: string }[];
  notes: string[];
}
