import type { CallRecord, Role } from './call.ts';
import type { Problem } from './error.ts';
import type { Finding } from './finding.ts';
import type { Tier } from './vendor.ts';

/** An agent, or the rules, with the model that served. */
export interface Source {
  agent: string;
  model: string | null;
}

/** `at` orders what happened within one run. A panel's finders share one. */
export interface Raising extends Source {
  at: number;
}

/** What became of one finding in one run. */
export interface FindingTrail {
  /** As it last stood, and then the duplicates that were merged into it. */
  wordings: [Finding, ...Finding[]];
  raisings: [Raising, ...Raising[]];
  wasConfirmed: boolean;
  /** Undefined unless the fix was still in the tree when the run stopped. */
  fixedAt?: number;
}

/** What one run found and spent. */
export interface RunYield {
  run: string;
  isUndone: boolean;
  /** The model stages, in order. */
  stages: string[];
  /** What each vendor costs. */
  tiers: ReadonlyMap<string, Tier>;
  /** The rounds that gave a review. */
  rounds: Raising[];
  hasRunRules: boolean;
  trails: FindingTrail[];
  calls: CallRecord[];
}

/** One problem, however many runs and reviewers raised it. Oldest first. */
export type Issue = { run: RunYield; trail: FindingTrail }[];

/** A sum over the calls that were paid for. */
export interface Sum {
  /** Null unless every one of them recorded its figure. */
  total: number | null;
  /** Over those that did. Null when none did. */
  atLeast: number | null;
  unrecordedCalls: number;
}

export interface Spending {
  /** Those that were paid for, whatever came of them. */
  calls: number;
  failedCalls: number;
  cacheHits: number;
  tokens: Sum;
  seconds: Sum;
}

export interface FindingCounts {
  raised: number;
  confirmed: number;
  fixed: number;
}

export interface ReviewerStats extends Source, FindingCounts, Spending {
  /** Confirmed, and raised by no stage before it. */
  foundFirst: number;
  tokensPerConfirmed: number | null;
  secondsPerConfirmed: number | null;
}

export interface HelperStats extends Source, Spending {
  role: Exclude<Role, 'review'>;
}

export interface Span {
  runs: number;
  undoneRuns: number;
  from: string | null;
  to: string | null;
  /** Journals that are damaged, or newer than this version. */
  leftOut: (Problem & { run: string })[];
}

export interface Stats {
  span: Span;
  reviewers: ReviewerStats[];
  helpers: HelperStats[];
  total: FindingCounts & Spending;
  /** Over the `runs` that had a frontier round. */
  removedBeforeFrontier: { runs: number; byCheapPass: number; byRules: number };
}
