import type { BranchSwitch } from './branch-switch.ts';
import type { CallRecord, Helper, KeptReply, Round } from './call.ts';
import type { ChangeSet, FileWrite, SetAside, Snapshot } from './change.ts';
import { type CheckResult, type CheckStandings, checkKey, type Rewrite } from './check.ts';
import type { CommitIntent, Unreviewed } from './commit.ts';
import type { Contract, ContractSource } from './contract.ts';
import type { Problem } from './error.ts';
import type { Finding, Move, Recurrence, Standing, StretchChoice, Suggestion } from './finding.ts';
import type { Approval, EditQuestion, Fix, HandEdits, Landing } from './fix.ts';
import type { Halt, Verdict } from './outcome.ts';
import { isCheap, type Plan, type StagePlan } from './plan.ts';
import type { ReceiptsOutcome } from './receipt.ts';
import { isFromRuleSet, type RuleGap } from './rule.ts';
import type { Size } from './size.ts';
import type { BuildState } from './unit.ts';
import type { Widening } from './widening.ts';

export const SKIPPED_ON_RESUME = 'you skipped it on resume';

export interface StageState extends StagePlan {
  rounds: Round[];
  /** The user edited the change after its last round. */
  isStale: boolean;
  shouldRetry: boolean;
}

export interface LandedFix extends Fix {
  /** Those of `ids` whose part of it is no longer in the tree. */
  takenBack: string[];
  /** The stages that raised its findings and have not reviewed since. */
  awaitedBy: string[];
  /** What a rollback needs: the bytes that were replaced, and where its findings and the checks stood. */
  writes: FileWrite[];
  standingsBefore: Move[];
  checkStandingsBefore: CheckStandings;
  isReReviewed: boolean;
  isCommitted: boolean;
}

export interface PendingEdits extends HandEdits {
  question?: EditQuestion;
  answer?: StretchChoice;
  /** The calling agent, if it gave that answer. */
  decidedBy?: string;
}

export interface Frozen {
  change: ChangeSet;
  snapshot: Snapshot;
  setAside: SetAside;
  /** What is being finished: the chosen change with the fixes so far. A commit holds exactly this. */
  tree: string;
  /** The user's own change, without the fixes. */
  unfixedTree: string;
  sizes: { before: Size; after: Size };
}

export interface PanelState {
  /** The tree for which the finders were chosen. */
  seatedFor?: string;
  /** Findings that were merged into others, as they stood then. */
  absorbed: Finding[];
  needsMerging: boolean;
  fixCheckFailure?: string;
}

/** All that is known about a run: a pure fold over its events. */
export interface RunState {
  run: string;
  plan: Plan;
  /** The coding agent that started the run, and so chose its flags. */
  startedBy?: string;
  workDirectory?: string;
  frozen?: Frozen;
  needsFreeze: boolean;
  /** An agent or a check ran since the user's repository was last compared. */
  needsComparing: boolean;
  isScanned: boolean;
  waivedSecrets?: string[];
  /** The last time that the rules ran. `isStale`: a fix or the user has changed the code since. */
  ruled?: { gaps: RuleGap[]; waived: string[]; isStale: boolean };
  /** No source but a draft, or the user, is left for the contract. */
  needsDraft: boolean;
  contract?: {
    terms: Contract;
    source: ContractSource;
    hash: string;
    widenedBy: string[];
    allowances: string[];
    /** For an earlier run's contract: what `contractFiles` gave for that run. */
    files?: string[];
    /** Its file was private or ignored where it lay. */
    isHidden?: boolean;
  };
  /** Those of every contract that the run has had. */
  widenings: Widening[];
  /** What earlier runs on the branch settled about code that is still there. Undefined until it is looked up. */
  recalled?: Finding[];
  stages: StageState[];
  /** The stages that a quick run has chosen. There is a second only when the first was not there. */
  chosen: string[];
  findings: Finding[];
  panel: PanelState;
  build: BuildState;
  recurrences: Record<string, Recurrence>;
  helpers: Helper[];
  /** Those that were paid for. */
  calls: number;
  ledger: CallRecord[];
  /** How long it has been going, its pauses aside. */
  seconds: number;
  usedCacheKeys: string[];
  /** The agent at whose limit the run had paused, when it was last resumed. */
  resumedAtLimitOf?: string;
  replies: KeptReply[];
  /** A fix that passed the gate and has not landed yet. */
  accepted?: Fix;
  landing?: Landing;
  fixes: LandedFix[];
  /** Checks have begun and not ended. */
  checking?: { untracked: string[]; time: number };
  /** Results by tree. */
  checks: Record<string, CheckResult[]>;
  checkStandings: CheckStandings;
  watchedChecks: string[];
  /** Fixes that are out of the tree while the checks that were red with them run without them. */
  trial?: { tree: string; fixes: LandedFix[]; red: CheckResult[] };
  /** Fixes that were rolled back, and are to land again in this order. */
  returning: LandedFix[];
  /** Fixes that a commit holds and the tree no longer does, with the check that each broke, unless it only built on such a fix. */
  withdrawn: { ids: string[]; check?: string }[];
  handEdits?: PendingEdits;
  rewrittenByChecks: Rewrite[];
  /** The change at each freeze and landing; see `ChangeSet.sketch`. */
  sketches: string[][];
  message?: string;
  approval?: Approval['choice'];
  /** Fixes that the user turned down and that are still in the tree. */
  takingBack?: Approval;
  commitIntent?: CommitIntent;
  switchIntent?: BranchSwitch;
  commits: { id: string; subject: string; unreviewed?: Unreviewed }[];
  /** Set once the notes may hold receipts of this run. */
  receipts?: ReceiptsOutcome;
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

/** A stage that the user has skipped since no longer counts. */
export function hasReviewed(stage: StageState): boolean {
  return !stage.skipped && isUsable(lastRound(stage)) && !stage.isStale;
}

export function findingsThatAre(state: RunState, status: Standing['status']): Finding[] {
  return state.findings.filter(({ standing }) => standing.status === status);
}

/** How many F-numbers are taken. The rule set numbers its own apart, so that a nit does not move a reviewer's ids. */
export function findingsNumbered({ findings, panel }: RunState): number {
  return findings.filter((finding) => !isFromRuleSet(finding)).length + panel.absorbed.length;
}

/** A grave finding of a rule is verified and fixed only by a run that fixes, and that has a model to ask. */
export function canTriageRules({ plan, stages }: RunState): boolean {
  return plan.preset === 'finish' && stages.some(({ skipped }) => !skipped);
}

export function hasPanel({ stages }: RunState): boolean {
  return stages.some(({ finder }) => finder);
}

/** Undefined when the code has changed since. */
export function suggestionFor({ frozen }: RunState, { standing: { suggestion } }: Finding): Suggestion | undefined {
  return suggestion?.tree === frozen?.tree ? suggestion : undefined;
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

/** A fix for one of its findings landed after its last round. */
export function hasLanded(state: RunState, stage: StageState): boolean {
  return state.fixes.some(({ awaitedBy }) => awaitedBy.includes(stage.name));
}

/** The fix that lands next. */
export function fixToLand(state: RunState): Fix | undefined {
  return state.accepted ?? state.returning[0];
}

export function hasCommittedFixesOut({ trial, returning }: RunState): boolean {
  return [...(trial?.fixes ?? []), ...returning].some(({ isCommitted }) => isCommitted);
}

/** The results for a tree; by default, the tree as it is now. */
export function currentChecks(state: RunState, tree = state.frozen?.tree): (CheckResult & { wasRedBefore: boolean })[] {
  return (state.checks[tree ?? ''] ?? []).map((result) => ({
    ...result,
    wasRedBefore: state.checkStandings[checkKey(result)] === 'red-before',
  }));
}

/** Every path that a landed fix has touched. */
export function fixedPaths(state: RunState): string[] {
  return state.fixes.flatMap(({ paths }) => paths);
}

/** What earlier runs settled and no reviewer of this run has raised again. */
export function stillRecalled({ recalled = [], findings }: RunState): Finding[] {
  const raisedAgain = new Set(findings.map(({ origin }) => origin));
  return recalled.filter(({ origin }) => !raisedAgain.has(origin));
}

/** What the user has to decide now. Their own edits come first and alone, since nothing else goes on meanwhile. */
export function openQuestions(state: RunState): Finding[] {
  if (!state.handEdits) return findingsThatAre(state, 'stretching');
  const { question } = state.handEdits;
  if (!question || question.tree !== state.frozen?.tree) return [];
  return findingsWithIds(state, [question.id]).map((finding) => ({ ...finding, standing: question.standing }));
}

/** The user's own fix is in the tree, and no reviewer has read it. */
export function hasUnreadEdits({ fixes }: RunState): boolean {
  return fixes.some(({ isByHand, isReReviewed }) => isByHand && !isReReviewed);
}

/** The stages that a quick run can still choose from. The cheap pass and optional stages serve only where there is no other. */
export function quickCandidates({ plan, stages, chosen }: RunState): StageState[] {
  if (!plan.quick) return [];
  const usable = stages.filter(({ skipped, isSpare }) => !skipped || isSpare);
  const frontier = usable.filter(({ name }) => !isCheap(plan, name));
  const required = frontier.filter(({ name }) => plan.stages.some((stage) => stage.name === name && stage.required));
  const best = [required, frontier, usable].find(({ length }) => length > 0) ?? [];
  return best.filter(({ name }) => !chosen.includes(name));
}

/** The files of the repository that the contract's words may have come from. */
export function contractFiles({ plan: { build, given, argumentFiles }, contract }: RunState): string[] {
  return [build?.planFile ?? [], given?.source === 'file' ? argumentFiles : [], contract?.files ?? []].flat();
}
