import type { PlannedCheck } from '../model/check.ts';
import { type Finding, raiserOf } from '../model/finding.ts';
import { BY_HAND } from '../model/plan.ts';
import { isFromRuleSet } from '../model/rule.ts';
import {
  currentChecks,
  type Frozen,
  findingsThatAre,
  hasLanded,
  hasPanel,
  hasReviewed,
  hasUnreadEdits,
  isUsable,
  lastRound,
  openQuestions,
  quickCandidates,
  type RunState,
  type StageState,
  suggestionFor,
  uncommittedFindings,
} from '../model/state.ts';
import { type BuildStepKind, dueInBuild, isBuildStep } from './build/next.ts';
import {
  checksAfterLanding,
  checksAtEnd,
  checksBeforeHandOver,
  checksInTrial,
  findSuspicion,
  isNewlyRed,
  plannedChecks,
} from './checks/check-plan.ts';
import { findObstacles, hasOpenSecret, isReviewable } from './verdict.ts';

type StepAboutFindings = 'verify' | 'check-fixes' | 'suggest' | 'fix' | 'hand-over' | 'decide';

type PlainStep =
  | 'freeze'
  | 'compare'
  | 'scan-secrets'
  | 'apply-rules'
  | 'find-contract'
  | 'draft-contract'
  | 'offer-check'
  | 'recall'
  | 'seat-panel'
  | 'choose-reviewer'
  | 'merge-duplicates'
  | 'measure-edits'
  | 'land'
  | 'roll-back'
  | 'judge-trial'
  | 'finish-landing'
  | 'take-back'
  | 'write-message'
  | 'approve'
  | 'commit'
  | 'finish-commit'
  | 'finish-switch'
  | 'stop';

export type Step = { id: string } & (
  | { kind: PlainStep }
  | { kind: 'building'; step: BuildStepKind }
  | { kind: 'review'; stage: string; round: number }
  | { kind: StepAboutFindings; findings: Finding[] }
  | { kind: 'check'; checks: PlannedCheck[] }
);

/** The steps now due; none once the run has stopped. Pure, so a resumed run takes the same path as a fresh one. */
export function next(state: RunState): Step[] {
  if (state.verdict) return [];
  if (state.halt) return [plain('stop', state)];
  // An effect that was begun is completed before the repository is looked at again.
  if (state.landing) return [plain('finish-landing', state)];
  if (state.commitIntent) return [plain('finish-commit', state)];
  if (state.switchIntent) return [plain('finish-switch', state)];
  const { frozen } = state;
  if (!frozen || state.needsFreeze) return [plain('freeze', state)];
  if (state.plan.preset === 'review') return [reviewOnly(state, frozen)].flat();
  if (state.needsComparing) return [plain('compare', state)];
  if (state.plan.build) return [building(state, frozen)];
  return [
    preparation(state, frozen) ??
      handEdits(state) ??
      landing(state, frozen) ??
      ruling(state) ??
      verifying(state) ??
      fixing(state, frozen) ??
      reviewing(state) ??
      closing(state, frozen),
  ];
}

function building(state: RunState, frozen: Frozen): Step {
  const due = dueInBuild(state, frozen);
  if (Array.isArray(due)) return checkingNow(due, frozen);
  if (!isBuildStep(due)) return plain(due, state);
  const { units } = state.build;
  const { rounds = [], clarification } = units.at(-1) ?? {};
  const tries = (rounds.at(-1)?.refusals.length ?? 0) + Number(clarification !== undefined);
  return { kind: 'building', step: due, id: `${due}:${units.length}.${rounds.length}.${tries}` };
}

/** No step that writes or runs a check can be reached from here. Nothing lands, so one comparison at the end is enough. */
function reviewOnly(state: RunState, frozen: Frozen): Step | Step[] {
  return (
    preparation(state, frozen) ??
    ruling(state) ??
    (hasPanel(state) ? panel(state, frozen) : (verifying(state) ?? reviewing(state))) ??
    suggesting(state) ??
    plain(state.needsComparing ? 'compare' : 'stop', state)
  );
}

/** Every finder at once, then one call to verify all that they found, and one to check the fixes that they proposed. */
function panel(state: RunState, { tree }: Frozen): Step | Step[] | undefined {
  const { seatedFor, needsMerging, fixCheckFailure } = state.panel;
  if (seatedFor !== tree) return plain('seat-panel', state);
  const finders = dueReviews(state);
  if (finders.length > 0) return finders;
  const unverified = findingsThatAre(state, 'new');
  if (unverified.length > 0) return about('verify', unverified);
  if (needsMerging) return plain('merge-duplicates', state);
  const unchecked = findingsThatAre(state, 'open').filter(
    ({ rule, fix, standing }) => !rule && fix && !standing.retryAs && !standing.fixCheck,
  );
  return unchecked.length > 0 && fixCheckFailure === undefined ? about('check-fixes', unchecked) : undefined;
}

function suggesting(state: RunState): Step | undefined {
  if (!state.plan.suggest || !state.stages.some(hasReviewed)) return undefined;
  const open = findingsThatAre(state, 'open');
  // Who fixes depends on who raised the first, and the rules have no vendor.
  const fixable = [
    ...open.filter(({ standing }) => standing.isFixable),
    ...open.filter((finding) => isFromRuleSet(finding) && !finding.isAdvice),
  ];
  const together = fixable.filter((finding) => !suggestionFor(state, finding));
  const alone = fixable.filter((finding) => suggestionFor(state, finding)?.status === 'alone').slice(0, 1);
  const batch = together.length > 0 ? together : alone;
  return batch.length > 0 ? about('suggest', batch) : undefined;
}

function plain(kind: PlainStep, state: RunState): Step {
  return { kind, id: `${kind}:${state.frozen?.tree.slice(0, 12) ?? 'start'}` };
}

function about(kind: StepAboutFindings, findings: Finding[]): Step {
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
  if (plan.rules && !state.ruled) return plain('apply-rules', state);
  if (hasOpenSecret(state) || !isReviewable(change)) return ruling(state) ?? plain('stop', state);
  if (!isForContract && plan.stages.length === 0) return undefined;
  if (!state.contract) return plain('draft-contract', state);
  if (plan.mayOfferCheck && plannedChecks(state).length === 0) return plain('offer-check', state);
  return state.recalled ? undefined : plain('recall', state);
}

function ruling(state: RunState): Step | undefined {
  return state.ruled?.isStale ? plain('apply-rules', state) : undefined;
}

/** A landed fix is checked, and rolled back if need be, before anything builds on it. */
function landing(state: RunState, frozen: Frozen): Step | undefined {
  if (state.accepted) return plain('land', state);
  if (state.trial) return checking(checksInTrial(state), frozen) ?? plain('judge-trial', state);
  const checks = isOver(state, frozen) ? undefined : checking(checksAfterLanding(state), frozen);
  if (checks) return checks;
  if (findSuspicion(state)) return plain('roll-back', state);
  if (state.returning.length > 0) return plain('land', state);
  // No model is paid for fixes that could not be checked.
  if (currentChecks(state).some(({ status }) => status === 'timed-out')) return plain('stop', state);
  const isBatchDue = frozen.change.mode === 'post-commit' && isCommitDue(state, frozen);
  return isBatchDue && !hasUnreadEdits(state) && !isNewlyRed(state) ? plain('commit', state) : undefined;
}

function handEdits(state: RunState): Step | undefined {
  if (!state.handEdits) return undefined;
  const asked = state.handEdits.answer ? [] : openQuestions(state);
  return asked.length > 0 ? about('decide', asked) : plain('measure-edits', state);
}

function verifying(state: RunState): Step | undefined {
  const unverified = findingsThatAre(state, 'new');
  return unverified.length > 0 ? about('verify', firstBatch(unverified)) : undefined;
}

function fixing(state: RunState, frozen: Frozen): Step | undefined {
  const confirmed = findingsThatAre(state, 'confirmed');
  const stretching = findingsThatAre(state, 'stretching');
  const questions = stretching.length > 0 ? about('decide', stretching) : undefined;
  if (confirmed.length === 0) return questions;
  if (state.plan.fixer === BY_HAND)
    return checking(checksBeforeHandOver(state), frozen) ?? about('hand-over', confirmed);
  const together = confirmed.filter(({ standing }) => !standing.alone);
  const bySize = confirmed.toSorted(
    (first, second) => (first.standing.linesInBatch ?? 0) - (second.standing.linesInBatch ?? 0),
  );
  return about('fix', together.length > 0 ? firstBatch(together) : bySize.slice(0, 1));
}

/** Who verifies and fixes depends on who raised the finding, so a batch has one source. */
function firstBatch(findings: Finding[]): Finding[] {
  return findings.filter((finding) => raiserOf(finding) === raiserOf(findings[0]));
}

function dueReviews(state: RunState): Step[] {
  return state.stages.flatMap((stage) => {
    const round = roundDue(state, stage);
    return round === undefined ? [] : review(stage, round);
  });
}

/** A quick run chooses at its start, and again when its reviewer is skipped or turns out not to be there. */
function isChoiceDue(state: RunState): boolean {
  const current = state.stages.find(({ name }) => name === state.chosen.at(-1));
  const [first] = current?.rounds ?? [];
  const isVacant =
    !current || current.skipped !== undefined || (first?.status === 'unavailable' && !current.shouldRetry);
  return isVacant && quickCandidates(state).length > 0;
}

function reviewing(state: RunState): Step | undefined {
  if (isChoiceDue(state)) return plain('choose-reviewer', state);
  const [due] = dueReviews(state);
  if (due) return due;
  // The stage that should have read the user's fix could not, so one that still answers does.
  const reader = hasUnreadEdits(state) && state.stages.findLast((stage) => !stage.skipped && hasReviewed(stage));
  return reader ? review(reader, reader.rounds.length + 1) : undefined;
}

function review({ name }: StageState, round: number): Step {
  return { kind: 'review', stage: name, round, id: `review:${name}:${round}` };
}

function roundDue(state: RunState, stage: StageState): number | undefined {
  if (stage.skipped) return undefined;
  const last = lastRound(stage);
  if (!last) return 1;
  if (stage.shouldRetry) return last.number;
  if (!isUsable(last) && last.status !== 'blocked') return undefined;
  // The cap bounds what reviewers can cause. The user's own edit is always read, so that it is never committed unseen.
  return stage.isStale || (hasLanded(state, stage) && last.number < stage.cap) ? last.number + 1 : undefined;
}

function closing(state: RunState, frozen: Frozen): Step {
  if (state.takingBack) return plain('take-back', state);
  const checks = isOver(state, frozen) ? undefined : checking(checksAtEnd(state), frozen);
  if (checks) return checks;
  if (findObstacles(state).length > 0 || !isCommitDue(state, frozen)) return plain('stop', state);
  if (state.message === undefined) return plain('write-message', state);
  if (state.approval === undefined) return plain('approve', state);
  return plain(state.approval === 'commit' || state.approval === 'pick' ? 'commit' : 'stop', state);
}

/** The final commit is made. What a hook rewrote is reported; running the checks again could not take it back. */
function isOver(state: RunState, { change, tree, snapshot }: Frozen): boolean {
  return change.mode === 'pre-commit' && state.approval !== undefined && tree === snapshot.headTree;
}

function isCommitDue(state: RunState, { tree, snapshot }: Frozen): boolean {
  // Fixes that undo the whole change leave nothing to commit, but the index still has to be settled.
  return state.plan.commit && (tree !== snapshot.headTree || uncommittedFindings(state).length > 0);
}

function checking(checks: PlannedCheck[], frozen: Frozen): Step | undefined {
  return checks.length > 0 ? checkingNow(checks, frozen) : undefined;
}

function checkingNow(checks: PlannedCheck[], { tree }: Frozen): Step {
  return { kind: 'check', checks, id: `check:${tree.slice(0, 12)}` };
}
