import { z } from 'zod';
import { branchSwitchSchema } from './branch-switch.ts';
import {
  briefSchema,
  buildAnswerSchema,
  builderTurnSchema,
  buildQuestionSchema,
  gradeSchema,
  objectionSchema,
  oldCodeTrialSchema,
  probeSchema,
  publicationSchema,
  refusalSchema,
  rulingSchema,
  unitOutcomeSchema,
  workSchema,
} from './build.ts';
import { planStepSchema } from './build-plan.ts';
import { roundSchema } from './call.ts';
import { event } from './event-shape.ts';
import { findingSchema, moveSchema, parkedFixSchema } from './finding.ts';
import { haltSchema } from './outcome.ts';
import { decidedBySchema } from './widening.ts';

const question = buildQuestionSchema;
const heldBack = z.array(objectionSchema);

/** The events that only a build has. */
export const buildEventSchemas = [
  event('build-announced', { lines: z.array(z.string()) }),
  event('plan-drafted', { text: z.string(), question }),
  event('plan-finished', {}),
  event('unit-started', {
    step: planStepSchema.optional(),
    title: z.string(),
    request: z.string(),
    base: z.string().nullable(),
    baseTree: z.string(),
    isPlanIgnored: z.boolean().optional(),
    /** The one that an earlier run made for it. */
    branch: z.object({ name: z.string(), base: z.string() }).optional(),
  }),
  event('briefed', { brief: briefSchema, question: question.optional() }),
  event('build-asked', { question }),
  event('build-answered', { answer: buildAnswerSchema, decidedBy: decidedBySchema }),
  event('built', { turn: builderTurnSchema, work: workSchema.optional(), heldBack }),
  /** What is left of work that had to wait. Without `work`, nothing of it lands. */
  event('work-settled', { work: workSchema.optional(), heldBack }),
  event('work-rejected', { tree: z.string(), output: z.string() }),
  event('old-code-tried', { trial: oldCodeTrialSchema }),
  event('probed', { probe: probeSchema }),
  event('grade-refused', { refusal: refusalSchema }),
  event('grade-failed', { round: roundSchema, halt: haltSchema }),
  event('graded', {
    grade: gradeSchema,
    round: roundSchema,
    /** New ones, and known ones as they were raised this time. */
    findings: z.array(findingSchema),
    moves: z.array(moveSchema),
  }),
  event('ruled', { ruling: rulingSchema, question: question.optional() }),
  event('unit-ended', {
    outcome: unitOutcomeSchema,
    parked: parkedFixSchema.optional(),
    leftOver: z.array(z.string()).optional(),
    moves: z.array(moveSchema),
  }),
  /** The owner has removed the review's file before it was committed. */
  event('record-lost', {}),
  event('switch-intended', { move: branchSwitchSchema }),
  event('switch-abandoned', {}),
  event('switched', { move: branchSwitchSchema }),
  event('published', { publication: publicationSchema }),
  event('unit-closed', {}),
] as const;

export type BuildEvent = z.infer<(typeof buildEventSchemas)[number]>;

const TYPES = new Set<string>(buildEventSchemas.map(({ shape }) => shape.type.value));

export function isBuildEvent(event: { type: string }): event is BuildEvent {
  return TYPES.has(event.type);
}
