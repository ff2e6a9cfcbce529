import { z } from 'zod';
import { breachSchema } from './breach.ts';
import { claimSchema, creditSchema } from './finding.ts';
import { describeDecider } from './widening.ts';

/** What a model, or failing that lapping, made of a requirement or a plan's step. */
export const briefSchema = z.object({
  restatement: z.string().optional(),
  criteria: z.array(z.string()),
  nonGoals: z.array(z.string()),
  fixesBug: z.boolean().optional(),
  /** Those of the owner's topics that the work touches. */
  topics: z.array(z.string()),
  /** The one question whose answer would change the work, and what the criteria take the answer to be. */
  doubt: z.object({ question: z.string(), assumption: z.string() }).optional(),
});
export type Brief = z.infer<typeof briefSchema>;

const BUILD_CHOICES = {
  clarify: ['assume', 'answer'],
  plan: ['approve'],
  stretch: ['widen', 'defer'],
  verdict: ['continue', 'accept', 'abandon'],
} as const;

const choiceSchema = z.enum(Object.values(BUILD_CHOICES).flat());
export type BuildChoice = z.infer<typeof choiceSchema>;

export const buildQuestionSchema = z.object({
  kind: z.enum(['clarify', 'plan', 'stretch', 'verdict']),
  text: z.string(),
  /** What the owner needs to know to answer, a line each. */
  summary: z.array(z.string()),
  /** Where not all of its kind's choices apply. */
  choices: z.array(choiceSchema).optional(),
  recommended: choiceSchema,
  why: z.string(),
});
export type BuildQuestion = z.infer<typeof buildQuestionSchema> & { id: string };

export function choicesOf({ kind, choices }: BuildQuestion): BuildChoice[] {
  return choices ?? [...BUILD_CHOICES[kind]];
}

export const buildAnswerSchema = z.object({ choice: choiceSchema, text: z.string().optional() });
export type BuildAnswer = z.infer<typeof buildAnswerSchema>;

/** What lapping itself has against a round. No score outweighs it. */
export const objectionSchema = z.object({
  kind: z.enum(['check', 'hook', 'old-code', 'held-back', 'unread']),
  /** What it is about. The same subject in a later round is the same problem. */
  subject: z.string(),
  text: z.string(),
  output: z.string().optional(),
  /** For an edit that was held back, unless the whole round was. */
  path: z.string().optional(),
  /** The `checkKey` of a check that is red. */
  check: z.string().optional(),
});
export type Objection = z.infer<typeof objectionSchema>;

/** A builder's edits as the gate left them. With `breaches` they wait for the owner's word. */
export const workSchema = z.object({ from: z.string(), to: z.string(), breaches: z.array(breachSchema) });
export type Work = z.infer<typeof workSchema>;

export const builderTurnSchema = z.object({
  builder: creditSchema,
  summary: z.string(),
  /** What it said to each blocking finding that it was sent. */
  answers: z.array(
    z.object({ id: z.string(), stance: z.enum(['fixed', 'declined', 'silent']), reason: z.string().optional() }),
  ),
});
export type BuilderTurn = z.infer<typeof builderTurnSchema>;

/** A bug fix's tests, run on the code as it was before. */
export const oldCodeTrialSchema = z.object({
  tree: z.string(),
  outcome: z.enum(['fails', 'passes', 'untried']),
  /** A whole sentence. */
  text: z.string(),
});
export type OldCodeTrial = z.infer<typeof oldCodeTrialSchema>;

/** The tester's pass. Without `tester` it gave no answer. */
export const probeSchema = z.object({
  tree: z.string(),
  tester: creditSchema.optional(),
  claims: z.array(claimSchema),
});
export type Probe = z.infer<typeof probeSchema>;

/** A reviewer that would not, or as a stand-in could not, give one review. */
export const refusalSchema = z.object({ agent: z.string(), model: z.string().optional(), reason: z.string() });
export type Refusal = z.infer<typeof refusalSchema>;

export const gradeSchema = z.object({
  tree: z.string(),
  /** In a plan, the commit that was reviewed. */
  commit: z.string().optional(),
  reviewer: creditSchema,
  scores: z.record(z.string(), z.number()),
  /** The reviewer's answer, word for word. */
  text: z.string(),
  stop: z.string().optional(),
  /** The blocking findings that it raised, new or not. */
  raised: z.array(z.string()),
  files: z.array(z.string()),
});
export type Grade = z.infer<typeof gradeSchema>;

export const rulingSchema = z.object({
  tree: z.string(),
  verdict: z.enum(['PASS', 'FIX', 'STOP']),
  /** Not rounded. Absent when no review scored this code. */
  mean: z.number().optional(),
  blocking: z.array(z.string()),
  objections: z.array(objectionSchema),
  /** Why it is a STOP. */
  reason: z.string().optional(),
});
export type Ruling = z.infer<typeof rulingSchema>;

export const unitOutcomeSchema = z.enum(['approved', 'accepted', 'abandoned']);
export type UnitOutcome = z.infer<typeof unitOutcomeSchema>;

/** How far a step's branch has been taken. */
export const publicationSchema = z.object({
  title: z.string(),
  /** The file with the pull request's text. */
  file: z.string(),
  remote: z.string().optional(),
  url: z.string().optional(),
  isMergedThere: z.boolean().optional(),
});
export type Publication = z.infer<typeof publicationSchema>;

/** The name by which `resume --skip` leaves a branch unpushed and unmerged. */
export const PUBLISH_STAGE = 'publish';

/** Why a blocking finding is deferred, for as long as the owner's `accept` stands. */
export function acceptedReason(decidedBy: string | undefined): string {
  return `${describeDecider(decidedBy)} accepted the work with it`;
}
