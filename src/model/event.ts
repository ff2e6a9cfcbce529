import { z } from 'zod';
import { buildEventSchemas } from './build-event.ts';
import { helperSchema, keptReplySchema, roleSchema, roundSchema, usageSchema } from './call.ts';
import { changeSetSchema, fileWriteSchema, setAsideSchema, snapshotSchema } from './change.ts';
import { checkResultSchema, checkStandingsSchema, rewriteSchema } from './check.ts';
import { commitIntentSchema, unreviewedSchema } from './commit.ts';
import { contractSchema, contractSourceSchema } from './contract.ts';
import { event } from './event-shape.ts';
import {
  creditSchema,
  findingSchema,
  lensSchema,
  mergeSchema,
  moveSchema,
  recurrenceSchema,
  STRETCH_CHOICES,
} from './finding.ts';
import { approvalSchema, editQuestionSchema, fixSchema, handEditsSchema, landingSchema } from './fix.ts';
import { haltSchema, problemSchema, verdictSchema } from './outcome.ts';
import { allowanceSchema, checkSchema, planSchema } from './plan.ts';
import { receiptsOutcomeSchema } from './receipt.ts';
import { ruleGapSchema } from './rule.ts';
import { NO_SIZE, sizeSchema } from './size.ts';
import { decidedBySchema, wideningSchema } from './widening.ts';

export const JOURNAL_VERSION = 1;

const moves = z.array(moveSchema);

const call = {
  step: z.string(),
  role: roleSchema,
  agent: z.string(),
  stage: z.string(),
  round: z.number(),
  model: z.string().optional(),
};

/** The cache entries that an answer went into or came from. */
const cacheKeys = z.array(z.string());

/** How long the run has been going, its pauses aside. */
const runSeconds = z.number().optional();

export const eventSchema = z.discriminatedUnion('type', [
  event('run-started', { formatVersion: z.number(), run: z.string(), plan: planSchema, startedBy: decidedBySchema }),
  event('run-resumed', {
    ...allowanceSchema.shape,
    /** False for a run that passed and was left uncommitted. */
    commit: z.boolean().optional(),
    /** Only its verdict is missing, so the repository is not frozen again. */
    isOver: z.boolean().optional(),
    onStretch: planSchema.shape.onStretch.optional(),
    skip: z.array(z.string()),
    /** A build goes on without pushing or merging. */
    skipsPublishing: z.boolean().optional(),
    /** A quick run whose reviewers were all away may choose any of them again. */
    choosesAgain: z.boolean().optional(),
    /** Stages whose last round is asked for again. */
    retry: z.array(z.string()),
    /** Checks that are run again on the same tree. */
    recheck: z.array(z.string()).default([]),
    moves,
  }),
  event('work-opened', { directory: z.string() }),
  event('frozen', {
    change: changeSetSchema,
    snapshot: snapshotSchema,
    setAside: setAsideSchema,
    tree: z.string(),
    unfixedTree: z.string(),
    /** The user changed the content since the last freeze, so it needs reviewing again. */
    isEdited: z.boolean(),
    handEdits: handEditsSchema.optional(),
    /** In a resumed build: what the owner edited, and whether the last round's ruling no longer stands. */
    inBuild: z.object({ edited: z.array(z.string()), rulesAgain: z.boolean() }).optional(),
    /** Of the change without the fixes, and with them. */
    sizes: z.object({ before: sizeSchema, after: sizeSchema }).default({ before: NO_SIZE, after: NO_SIZE }),
    moves,
  }),
  event('repository-unchanged', {}),
  event('secrets-scanned', { findings: z.array(findingSchema), moves, waived: z.array(z.string()).optional() }),
  event('rules-applied', {
    /** All that the rule set has raised in this run, as they stand now. */
    findings: z.array(findingSchema),
    gaps: z.array(ruleGapSchema),
    /** The lines that a comment excuses, in words. */
    waived: z.array(z.string()),
  }),
  event('contract-unknown', {}),
  event('contract-settled', {
    contract: contractSchema,
    source: contractSourceSchema,
    hash: z.string(),
    files: z.array(z.string()).optional(),
    isHidden: z.boolean().optional(),
  }),
  event('contract-widened', { contract: contractSchema, hash: z.string(), ...wideningSchema.shape }),
  event('check-offered', { taken: checkSchema.optional() }),
  event('settled-recalled', { findings: z.array(findingSchema) }),
  event('panel-seated', { tree: z.string(), idle: z.array(lensSchema) }),
  event('reviewer-chosen', { stage: z.string(), reason: z.string() }),
  event('agent-starting', { agent: z.string() }),
  event('call-started', {
    ...call,
    part: z.object({ number: z.number(), of: z.number() }).optional(),
    diffBytes: z.number().optional(),
  }),
  event('call-ended', {
    step: z.string(),
    reply: keptReplySchema.optional(),
    failure: z.string().optional(),
    usage: usageSchema.optional(),
    /** The one that answered. */
    model: z.string().optional(),
    seconds: z.number().optional(),
    cacheKeys: cacheKeys.optional(),
    runSeconds,
  }),
  event('answer-reused', { ...call, reply: keptReplySchema.optional(), cacheKeys }),
  event('reviewed', {
    stage: z.string(),
    round: roundSchema,
    findings: z.array(findingSchema),
    /** Known findings that this round raised again. */
    repeats: z.array(z.object({ id: z.string(), credit: creditSchema })),
    moves,
    halt: haltSchema.optional(),
  }),
  event('verified', { helper: helperSchema.optional(), moves, halt: haltSchema.optional() }),
  event('duplicates-merged', { merges: z.array(mergeSchema) }),
  /** `failure` says why none was. */
  event('fixes-checked', {
    helper: helperSchema.optional(),
    moves,
    failure: z.string().optional(),
    halt: haltSchema.optional(),
  }),
  event('suggested', { helper: helperSchema.optional(), moves, halt: haltSchema.optional() }),
  event('recurrences-found', { byId: z.record(z.string(), recurrenceSchema) }),
  event('fix-measured', { helper: helperSchema.optional(), accepted: fixSchema.optional(), moves }),
  event('handed-over', { handEdits: handEditsSchema, halt: haltSchema }),
  event('edits-questioned', { question: editQuestionSchema }),
  event('edits-answered', { answer: z.enum(STRETCH_CHOICES), decidedBy: decidedBySchema }),
  /** `rereading` names the stages that must read the edits, even past their caps. */
  event('edits-measured', { fix: fixSchema.optional(), rereading: z.array(z.string()), moves }),
  event('decided', { moves }),
  event('landing-intended', { landing: landingSchema }),
  event('landing-refused', { moves }),
  event('landed', { snapshot: snapshotSchema, sketch: z.array(z.string()), size: sizeSchema.default(NO_SIZE) }),
  event('checks-started', {
    commands: z.array(z.string()),
    /** The untracked files at that time, by which a resumed run tells what a killed check left behind. */
    before: z.object({ untracked: z.array(z.string()), time: z.number() }).optional(),
  }),
  event('checked', {
    tree: z.string(),
    results: z.array(checkResultSchema),
    standings: checkStandingsSchema.default({}),
    /** Untracked files that the checks made. */
    leftOut: z.array(z.string()),
    /** Files of the change, or tracked ones, that the checks rewrote, with the blob that each became. */
    rewritten: z.array(rewriteSchema),
    snapshot: snapshotSchema,
  }),
  event('red-checks-judged', {
    /** All of them, from now on. */
    standings: checkStandingsSchema,
    /** The check for which the rolled-back fix stays out. Without it, the fixes are landed again one by one. */
    brokenByFix: z.string().optional(),
    /** Checks that run after every landing from now on, to find which of several fixes breaks them. */
    watch: z.array(z.string()),
    moves,
  }),
  event('message-written', { message: z.string() }),
  event('approval-given', { approval: approvalSchema }),
  event('commit-intended', { intent: commitIntentSchema }),
  event('commit-abandoned', {}),
  event('nothing-to-commit', { snapshot: snapshotSchema }),
  event('committed', {
    commit: z.string(),
    subject: z.string(),
    snapshot: snapshotSchema,
    unreviewed: unreviewedSchema.optional(),
    /** What the hooks did to those files on disk, for `undo`. */
    hookWrites: z.array(fileWriteSchema).optional(),
    /** In a build: other files that changed meanwhile, which are the owner's from now on. */
    ownWork: z.array(z.string()).optional(),
  }),
  ...buildEventSchemas,
  /** From here on the notes may hold receipts of this run. */
  event('receipts-intended', {}),
  event('receipts-settled', { outcome: receiptsOutcomeSchema }),
  event('noted', { note: z.string() }),
  event('halted', { halt: haltSchema }),
  event('run-stopped', { verdict: verdictSchema, obstacles: z.array(problemSchema), runSeconds }),
]);
export type RunEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
