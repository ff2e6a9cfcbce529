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
import type { PlanStep } from './build-plan.ts';
import type { Contract } from './contract.ts';
import type { ParkedFix } from './finding.ts';

/** One turn of the builder, and all that was made of it. Whatever names a tree holds for that tree alone. */
export interface BuildRound extends BuilderTurn {
  number: number;
  /** Its edits, until they have landed. */
  work?: Work;
  hasEdits: boolean;
  /** The edits that did not land. */
  heldBack: Objection[];
  stretchChoice?: BuildChoice;
  /** The calling agent, if it made that choice. */
  stretchDecidedBy?: string;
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
  /** The calling agent, if it chose that. */
  sequelDecidedBy?: string;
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

/** The calling agent, where it was one that accepted the unit without a PASS. */
export function acceptingAgent({ outcome, rounds }: Unit): string | undefined {
  return outcome === 'accepted' ? rounds.at(-1)?.sequelDecidedBy : undefined;
}
