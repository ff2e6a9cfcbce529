import { commandsIn } from '../contract/terms.ts';
import type { Finding } from '../model/finding.ts';
import { raiserOf } from '../model/finding.ts';
import { matchPaths } from '../model/paths.ts';
import type { Check } from '../model/plan.ts';
import { isSameCheck } from '../model/plan.ts';
import {
  baselineOf,
  type Frozen,
  findingsThatAre,
  fixedPaths,
  isUsable,
  lastRound,
  type RunState,
  type StageState,
  uncommittedFindings,
} from '../model/state.ts';
import { findObstacles, hasOpenSecret, isReviewable } from './verdict.ts';

export type PlannedCheck = Check & { isDoneWhen: boolean };

type PlainStep =
  | 'freeze'
  | 'compare'
  | 'scan-secrets'
  | 'find-contract'
  | 'draft-contract'
  | 'land'
  | 'finish-landing'
  | 'take-back'
  | 'write-message'
  | 'approve'
  | 'commit'
  | 'finish-commit'
  | 'stop';

export type Step = { id: string } & (
  | { kind: PlainStep }
  | { kind: 'review'; stage: string; round: number }
  | { kind: 'verify' | 'fix' | 'decide'; findings: Finding[] }
  | { kind: 'check'; checks: PlannedCheck[] }
);

/** The steps now due; none once the run has stopped. Pure, so a resumed run takes the same path as a fresh one. */
export function next(state: RunState): Step[] {
  if (state.verdict) return [];
  if (state.halt) return [plain('stop', state)];
  // An effect that was begun is completed before the repository is looked at again.
  if (state.landing) return [plain('finish-landing', state)];
  if (state.commitIntent) return [plain('finish-commit', state)];
  const { frozen } = state;
  if (!frozen || state.needsFreeze) return [plain('freeze', state)];
  if (state.needsComparing) return [plain('compare', state)];
  return [preparation(state, frozen) ?? fixing(state, frozen) ?? reviewing(state) ?? closing(state, frozen)];
}

function plain(kind: PlainStep, state: RunState): Step {
  return { kind, id: `${kind}:${state.frozen?.tree.slice(0, 12) ?? 'start'}` };
}

function about(kind: 'verify' | 'fix' | 'decide', findings: Finding[]): Step {
  return { kind, findings, id: `${kind}:${findings[0]?.id}+${findings.length - 1}` };
}

function preparation(state: RunState, { change }: Frozen): Step | undefined {
  const { plan } = state;
  const isForContract = plan.preset === 'contract';
  const canSkipChange = isForContract && plan.given !== undefined;
  if (change.isEmpty && !canSkipChange) return plain('stop', state);
  if (!state.contract && !state.needsDraft) return plain('find-contract', state);
  if (isForContract && state.contract) return plain('stop', state);
  // The scan comes before a draft, which is the first thing that a model would be asked.
  if (!state.isScanned) return plain('scan-secrets', state);
  if (hasOpenSecret(state) || !isReviewable(change)) return plain('stop', state);
  return !state.contract && (isForContract || plan.stages.length > 0) ? plain('draft-contract', state) : undefined;
}

function fixing(state: RunState, frozen: Frozen): Step | undefined {
  if (state.accepted) {
    // Unless a check has been seen green, an old failure could not be told from one that this fix brings.
    const before = checksDue(state, frozen).filter(
      (check) => !check.isDoneWhen && check.when !== 'final' && baselineOf(state, check)?.status !== 'green',
    );
    return before.length > 0 ? checking(before, frozen) : plain('land', state);
  }
  if (frozen.change.mode === 'post-commit' && isCommitDue(state, frozen)) return plain('commit', state);

  const unverified = findingsThatAre(state, 'new');
  if (unverified.length > 0) return about('verify', firstBatch(unverified));
  const confirmed = findingsThatAre(state, 'confirmed');
  const together = confirmed.filter(({ standing }) => !standing.alone);
  if (confirmed.length > 0) return about('fix', together.length > 0 ? firstBatch(together) : confirmed.slice(0, 1));
  const stretching = findingsThatAre(state, 'stretching');
  return stretching.length > 0 ? about('decide', stretching) : undefined;
}

/** Who verifies and fixes depends on who raised the finding, so a batch has one source. */
function firstBatch(findings: Finding[]): Finding[] {
  return findings.filter((finding) => raiserOf(finding) === raiserOf(findings[0]));
}

function reviewing(state: RunState): Step | undefined {
  for (const stage of state.stages) {
    const round = roundDue(stage);
    if (round !== undefined) return { kind: 'review', stage: stage.name, round, id: `review:${stage.name}:${round}` };
  }
  return undefined;
}

function roundDue(stage: StageState): number | undefined {
  if (stage.skipped) return undefined;
  const last = lastRound(stage);
  if (!last) return 1;
  if (stage.shouldRetry) return last.number;
  if (!isUsable(last) && last.status !== 'blocked') return undefined;
  // The cap bounds what reviewers can cause. The user's own edit is always read, so that it is never committed unseen.
  return stage.isStale || (stage.hasLanded && last.number < stage.cap) ? last.number + 1 : undefined;
}

function closing(state: RunState, frozen: Frozen): Step {
  if (state.takingBack) return plain('take-back', state);
  // What a commit hook rewrote is reported; running the checks again could not take the commit back.
  const isFinal =
    frozen.change.mode === 'pre-commit' && state.approval !== undefined && frozen.tree === frozen.snapshot.headTree;
  const checks = isFinal ? [] : checksDue(state, frozen);
  if (checks.length > 0) return checking(checks, frozen);
  if (findObstacles(state).length > 0 || !isCommitDue(state, frozen)) return plain('stop', state);
  if (state.message === undefined) return plain('write-message', state);
  if (state.approval === undefined) return plain('approve', state);
  return plain(state.approval === 'commit' || state.approval === 'pick' ? 'commit' : 'stop', state);
}

function isCommitDue(state: RunState, { tree, snapshot }: Frozen): boolean {
  // Fixes that undo the whole change leave nothing to commit, but the index still has to be settled.
  return state.plan.commit && (tree !== snapshot.headTree || uncommittedFindings(state).length > 0);
}

function checking(checks: PlannedCheck[], { tree }: Frozen): Step {
  return { kind: 'check', checks, id: `check:${tree.slice(0, 12)}` };
}

function checksDue(state: RunState, { change, tree }: Frozen): PlannedCheck[] {
  const touched = [...change.paths, ...fixedPaths(state), ...(state.accepted?.paths ?? [])];
  const doneWhen = state.contract ? commandsIn(state.contract.terms) : [];
  const isDoneWhen = ({ run, cwd }: Check): boolean => cwd === undefined && doneWhen.includes(run);
  const planned = [
    ...state.plan.checks.filter(({ paths }) => !paths || touched.some(matchPaths(paths))),
    ...doneWhen.map((run): Check => ({ run })),
  ];
  const done = state.checks[tree] ?? [];
  return planned
    .filter((check, index) => ![...done, ...planned.slice(0, index)].some((other) => isSameCheck(other, check)))
    .map((check) => ({ ...check, isDoneWhen: isDoneWhen(check) }));
}
