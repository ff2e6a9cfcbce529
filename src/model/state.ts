import type { ChangeSet, SetAside, Snapshot } from './change.ts';
import type { Contract, ContractSource } from './contract.ts';
import type { Problem } from './error.ts';
import type { Approval, CheckResult, CommitIntent, Fix, Halt, Helper, Landing, Round, Verdict } from './event.ts';
import type { Finding, Standing } from './finding.ts';
import type { Plan, StagePlan } from './plan.ts';
import { type CheckIdentity, isSameCheck } from './plan.ts';

export interface StageState extends StagePlan {
  rounds: Round[];
  /** The user edited the change after its last round. */
  isStale: boolean;
  /** A fix for one of its findings landed after its last round. */
  hasLanded: boolean;
  shouldRetry: boolean;
}

export interface LandedFix extends Fix {
  /** Those of `ids` whose part of it is no longer in the tree. */
  takenBack: string[];
  isReReviewed: boolean;
  isCommitted: boolean;
}

export interface Frozen {
  change: ChangeSet;
  snapshot: Snapshot;
  setAside: SetAside;
  /** What is being finished: the chosen change with the fixes so far. A commit holds exactly this. */
  tree: string;
  /** The user's own change, without the fixes. */
  unfixedTree: string;
}

/** All that is known about a run: a pure fold over its events. */
export interface RunState {
  run: string;
  plan: Plan;
  workDirectory?: string;
  frozen?: Frozen;
  needsFreeze: boolean;
  /** An agent or a check ran since the user's repository was last compared. */
  needsComparing: boolean;
  isScanned: boolean;
  /** No source but a draft, or the user, is left for the contract. */
  needsDraft: boolean;
  contract?: { terms: Contract; source: ContractSource; hash: string; widenedBy: string[] };
  stages: StageState[];
  findings: Finding[];
  helpers: Helper[];
  calls: number;
  /** A fix that passed the gate and has not landed yet. */
  accepted?: Fix;
  landing?: Landing;
  fixes: LandedFix[];
  /** Results by tree. */
  checks: Record<string, CheckResult[]>;
  /** Results from before a fix, which tell an old failure from a new one. Later ones come first. */
  baseline: CheckResult[];
  rewrittenByChecks: { path: string; id: string | null }[];
  /** The change at each freeze and landing; see `ChangeSet.sketch`. */
  sketches: string[][];
  message?: string;
  approval?: Approval['choice'];
  /** Fixes that the user turned down and that are still in the tree. */
  takingBack?: Approval;
  commitIntent?: CommitIntent;
  commits: { id: string; subject: string }[];
  notes: string[];
  halt?: Halt;
  verdict?: Verdict;
  obstacles: Problem[];
}

export function lastRound(stage: StageState): Round | undefined {
  return stage.rounds.at(-1);
}

export function isUsable(round: Round | undefined): boolean {
  return round?.status === 'clean' || round?.status === 'findings';
}

export function hasReviewed(stage: StageState): boolean {
  return isUsable(lastRound(stage)) && !stage.isStale;
}

export function findingsThatAre(state: RunState, status: Standing['status']): Finding[] {
  return state.findings.filter(({ standing }) => standing.status === status);
}

export function findingsWithIds(state: RunState, ids: readonly string[]): Finding[] {
  return state.findings.filter(({ id }) => ids.includes(id));
}

/** The findings whose fixes are in the tree and in no commit. */
export function uncommittedFindings(state: RunState): Finding[] {
  const ids = state.fixes.flatMap((fix) =>
    fix.isCommitted ? [] : fix.ids.filter((id) => !fix.takenBack.includes(id)),
  );
  return findingsWithIds(state, ids);
}

export function baselineOf(state: RunState, check: CheckIdentity): CheckResult | undefined {
  return state.baseline.find((result) => isSameCheck(result, check));
}

/** The results for the tree as it is now. */
export function currentChecks(state: RunState): (CheckResult & { wasRedBefore: boolean })[] {
  return (state.checks[state.frozen?.tree ?? ''] ?? []).map((result) => ({
    ...result,
    wasRedBefore: baselineOf(state, result)?.status === 'red',
  }));
}

/** Every path that a landed fix has touched. */
export function fixedPaths(state: RunState): string[] {
  return state.fixes.flatMap(({ paths }) => paths);
}
