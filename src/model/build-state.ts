import type {
  Brief,
  BuildChoice,
  BuilderTurn,
  BuildQuestion,
  Grade,
  Objection,
  OldCodeTrial,
  Probe,
  Publication,
  Refusal,
  Ruling,
  UnitOutcome,
  Work,
} from './build.ts';
import type { BuildPlan, PlanStep } from './build-plan.ts';
import type { Contract } from './contract.ts';
import { type Finding, outcomeOf, type ParkedFix } from './finding.ts';
import type { RunState } from './state.ts';

/** One turn of the builder, and all that was made of it. Whatever names a tree holds for that tree alone. */
export interface BuildRound extends BuilderTurn {
  number: number;
  /** Its edits, until they have landed. */
  work?: Work;
  hasEdits: boolean;
  /** The edits that did not land. */
  heldBack: Objection[];
  stretchChoice?: BuildChoice;
  /** The pre-commit hook would not have this tree. */
  rejection?: { tree: string; output: string };
  trial?: OldCodeTrial;
  probe?: Probe;
  refusals: Refusal[];
  /** Those who are not asked for the review that is due. */
  passedOver: Refusal[];
  grade?: Grade;
  ruling?: Ruling;
  /** It stays true while a ruling is being made afresh. */
  wasRuled?: boolean;
  /** What follows its ruling: by itself after a FIX, else on the owner's word. */
  sequel?: BuildChoice;
}

export interface StepBranch {
  name: string;
  base: string;
  isLeft: boolean;
  /** How many of the step's commits were made on the base, before it turned out to need a branch. */
  commitsBefore: number;
}

/** A requirement, or one step of a plan. */
export interface Unit {
  step?: PlanStep;
  title: string;
  /** In the owner's words. */
  request: string;
  base: string | null;
  baseTree: string;
  /** Git ignores the plan, so its words go into no commit. */
  isPlanIgnored?: boolean;
  brief?: Brief;
  clarification?: { question: string; answer: string };
  contract?: Contract;
  /** What the owner has said since, to the builder and the reviewer. */
  guidance: string[];
  rounds: BuildRound[];
  /** The rounds before the owner's last `continue`. They count towards no cap and no STOP. */
  spentRounds: number;
  findingIds: string[];
  commits: string[];
  branch?: StepBranch;
  outcome?: UnitOutcome;
  /** HEAD when it got its outcome. */
  endedAt?: string | null;
  /** What differs from its base even after it was abandoned. */
  leftOver: string[];
  parked?: ParkedFix;
  /** Its review's file, once that is in the tree. */
  record?: string;
  publication?: Publication;
  isClosed: boolean;
}

export interface BuildState {
  isAnnounced: boolean;
  draft?: { text: string; isLanded: boolean };
  units: Unit[];
  /** The plan has no step left. */
  isFinished: boolean;
  question?: BuildQuestion;
  questionsAnswered: number;
  /** A landing or a commit has changed what the step covers. */
  needsDescribing: boolean;
  skipsPublishing: boolean;
}

export const NO_BUILD: BuildState = {
  isAnnounced: false,
  units: [],
  isFinished: false,
  questionsAnswered: 0,
  needsDescribing: false,
  skipsPublishing: false,
};

export function buildPlanOf({ plan }: RunState): BuildPlan {
  if (!plan.build) throw new Error('A step of a build ran in a run of another kind.');
  return plan.build;
}

export function isFromPlan({ plan }: RunState): boolean {
  return plan.build?.planFile !== undefined;
}

export function openUnit({ build }: RunState): Unit | undefined {
  const unit = build.units.at(-1);
  return unit?.isClosed ? undefined : unit;
}

export function requireUnit(state: RunState): Unit {
  const unit = openUnit(state);
  if (!unit) throw new Error('A step of a build ran with nothing to build.');
  return unit;
}

export function requireRound(state: RunState): BuildRound {
  const round = requireUnit(state).rounds.at(-1);
  if (!round) throw new Error('A step of a build ran before its first round.');
  return round;
}

export function isSameStep(first: PlanStep, second: PlanStep | undefined): boolean {
  return first.title === second?.title && first.twins === second.twins;
}

/** The last round that the unit gets before the owner is asked. */
export function capOf(state: RunState, unit: Unit): number {
  return unit.spentRounds + buildPlanOf(state).rounds;
}

/** In a build only what blocks is left open. */
export function blockingFindings({ findings }: RunState): Finding[] {
  return findings.filter((finding) => outcomeOf(finding) === 'open');
}

export function lastRuling(unit: Unit | undefined): Ruling | undefined {
  return unit?.rounds.findLast(({ ruling }) => ruling)?.ruling;
}

export function nameOf({ step }: Unit): string {
  return step ? `Step ${step.number}` : 'The build';
}

/** All that the owner has said about a unit, and nothing that a model has. */
export function ownersWords({ request, clarification, guidance }: Unit): string {
  return [request, clarification?.answer ?? '', ...guidance].join('\n');
}
