import { fixesBug } from '../../contract/brief.ts';
import { risksOf } from '../../contract/topics.ts';
import { buildPlanOf, isFromPlan, openUnit } from '../../model/build-state.ts';
import type { PlannedCheck } from '../../model/check.ts';
import { currentChecks, type Frozen, type RunState } from '../../model/state.ts';
import type { BuildRound, Unit } from '../../model/unit.ts';
import { checksAtEnd, plannedChecks } from '../checks/check-plan.ts';
import { findObstacles, hasOpenSecret, isReviewable } from '../verdict.ts';

export type BuildStepKind =
  | 'announce'
  | 'ask-owner'
  | 'draft-plan'
  | 'land-plan'
  | 'start-unit'
  | 'describe'
  | 'brief'
  | 'settle-unit'
  | 'build'
  | 'gate-work'
  | 'land-work'
  | 'commit-work'
  | 'try-old-code'
  | 'probe'
  | 'grade'
  | 'rule'
  | 'accept'
  | 'abandon'
  | 'record'
  | 'take-work-out'
  | 'close-unit'
  | 'close-abandoned'
  | 'approve-build';

/** The steps that a build has in common with a finishing pass. */
const SHARED = ['scan-secrets', 'apply-rules', 'offer-check', 'commit', 'stop'] as const;
type SharedStep = (typeof SHARED)[number];

type Due = BuildStepKind | SharedStep | PlannedCheck[];

export function isBuildStep(step: BuildStepKind | SharedStep): step is BuildStepKind {
  return !SHARED.some((shared) => shared === step);
}

/** The build's policy: what is due next, as a step or as the checks to run. */
export function dueInBuild(state: RunState, frozen: Frozen): Due {
  const { build } = state;
  const unit = openUnit(state);
  const round = unit?.rounds.at(-1);
  if (build.needsDescribing) return 'describe';
  if (unit && round?.sequel === 'abandon') return abandoning(state, frozen, unit);
  if (!state.isScanned) return 'scan-secrets';
  if (hasOpenSecret(state)) return 'stop';
  if (!build.isAnnounced) return 'announce';
  if (build.draft && !build.draft.isLanded) return 'land-plan';
  if (build.question) return 'ask-owner';
  if (!unit) return betweenUnits(state);
  if (unit.outcome) return !isFromPlan(state) ? committing(state, frozen) : unit.record ? 'close-unit' : 'record';
  if (!state.contract) return unit.brief || state.plan.given ? 'settle-unit' : 'brief';
  if (state.plan.mayOfferCheck && plannedChecks(state).length === 0) return 'offer-check';
  if (!round || round.sequel === 'continue') return 'build';
  if (round.work) return round.work.breaches.length > 0 ? 'gate-work' : 'land-work';
  return round.ruling ? 'accept' : judging(state, frozen, unit, round);
}

function betweenUnits(state: RunState): Due {
  const { draft, units, isFinished } = state.build;
  if (isFinished || units.at(-1)?.outcome === 'abandoned') return 'stop';
  return buildPlanOf(state).draftsPlan && !draft ? 'draft-plan' : 'start-unit';
}

/** In a plan the work is committed first, so that all of this is about the very commit that stays. */
function judging(state: RunState, { tree, snapshot, change }: Frozen, unit: Unit, round: BuildRound): Due {
  if (state.plan.rules && (!state.ruled || state.ruled.isStale)) return 'apply-rules';
  if (isFromPlan(state) && tree !== snapshot.headTree) return round.rejection?.tree === tree ? 'rule' : 'commit-work';
  const checks = change.paths.length > 0 ? checksAtEnd(state) : [];
  if (checks.length > 0) return checks;
  const isAsBefore = round.heldBack.length > 0 && unit.rounds.some(({ grade }) => grade?.tree === tree);
  if (!isReviewable(change) || isAsBefore || round.grade?.tree === tree) return 'rule';

  const isGreen = currentChecks(state).every(({ status }) => status === 'green');
  if (isGreen && fixesBug(unit) && round.trial?.tree !== tree) return 'try-old-code';
  const plan = buildPlanOf(state);
  const isRisky = plan.tester !== undefined && risksOf(plan, unit, change.paths).length > 0;
  return isRisky && round.probe?.tree !== tree ? 'probe' : 'grade';
}

function committing(state: RunState, { tree, snapshot }: Frozen): Due {
  if (!state.plan.commit || tree === snapshot.headTree || findObstacles(state).length > 0) return 'stop';
  if (state.approval === undefined) return 'approve-build';
  return state.approval === 'commit' ? 'commit' : 'stop';
}

function abandoning(state: RunState, { tree, unfixedTree, snapshot }: Frozen, unit: Unit): Due {
  if (!unit.outcome) return 'abandon';
  if (tree !== unfixedTree) return 'take-work-out';
  if (!isFromPlan(state) || tree === snapshot.headTree) return 'close-abandoned';
  return !state.isScanned ? 'scan-secrets' : hasOpenSecret(state) ? 'stop' : 'commit';
}
