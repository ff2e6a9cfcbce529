import { z } from 'zod';
import { changeSetSchema, fileWriteSchema, indexEntrySchema, setAsideSchema, snapshotSchema } from './change.ts';
import { checkResultSchema, checkStandingsSchema } from './check.ts';
import { contractSchema, contractSourceSchema } from './contract.ts';
import { creditSchema, findingSchema, lensSchema, moveSchema, STRETCH_CHOICES, standingSchema } from './finding.ts';
import { checkSchema, planSchema } from './plan.ts';
import { ruleGapSchema } from './rule.ts';
import { NO_SIZE, sizeSchema } from './size.ts';

export const JOURNAL_VERSION = 1;

const verdictSchema = z.enum(['pass', 'empty', 'error', 'findings', 'incomplete', 'paused', 'mutated']);
export type Verdict = z.infer<typeof verdictSchema>;

const roleSchema = z.enum(['review', 'verify', 'refine', 'fix', 'contract', 'message']);
export type Role = z.infer<typeof roleSchema>;

/** Drafts take little thought. */
export function isDraftRole(role: Role): boolean {
  return role === 'contract' || role === 'message';
}

/** A run can go on without these, so a bad answer is not asked for again. */
export function isOptionalRole(role: Role): boolean {
  return isDraftRole(role) || role === 'refine';
}

const roundStatusSchema = z.enum(['clean', 'findings', 'blocked', 'failed', 'unavailable', 'mutated']);
export type RoundStatus = z.infer<typeof roundStatusSchema>;

const roundSchema = z.object({
  number: z.number(),
  status: roundStatusSchema,
  /** The tree that was reviewed. */
  tree: z.string(),
  /** Who served a finder. */
  agent: z.string().optional(),
  /** Set when the change was too large for one call. */
  parts: z.number().optional(),
  /** What was asked for; later rounds ask for the same. */
  requestedModel: z.string().optional(),
  /** What answered, as far as the CLI shows it. */
  model: z.string().optional(),
  modelSource: z.string().optional(),
  /** A conversation can be resumed only from the work directory that it began in. */
  session: z.object({ id: z.string(), workDirectory: z.string() }).optional(),
  reason: z.string().optional(),
  suggestion: z.string().optional(),
  seconds: z.number(),
});
export type Round = z.infer<typeof roundSchema>;

const problemSchema = z.object({ message: z.string(), suggestion: z.string() });

/** Why a run stopped before its end. */
export const haltSchema = problemSchema.extend({
  kind: z.enum([
    'question',
    'fixer',
    'budget',
    'limit',
    'changed',
    'mutated',
    'commit-refused',
    'interrupted',
    'error',
  ]),
  /** A diff or a program's output, shown under the message. */
  detail: z.string().optional(),
});
export type Halt = z.infer<typeof haltSchema>;

/** How much of a diff a halt shows. */
export const MAX_SHOWN_CHARACTERS = 8000;

/** The difference between two trees, which answers the findings in `ids`. */
export const fixSchema = z.object({
  ids: z.array(z.string()),
  from: z.string(),
  to: z.string(),
  paths: z.array(z.string()),
  /** The files that the fixer says it edited for each finding. */
  filesById: z.record(z.string(), z.array(z.string())),
  /** What it takes from the size budget: nothing, when the user widened the contract for it. */
  size: sizeSchema.default(NO_SIZE),
  /** How many reviews the run had had, over all stages. */
  round: z.number().default(0),
  /** The user's own edit, which is never rolled back. */
  isByHand: z.boolean().optional(),
});
export type Fix = z.infer<typeof fixSchema>;

const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number() });
export type Usage = z.infer<typeof usageSchema>;

/** A verifier or fixer that answered. */
const helperSchema = z.object({
  role: z.enum(['verify', 'refine', 'fix']),
  agent: z.string(),
  model: z.string().optional(),
  sameVendor: z.boolean(),
});
export type Helper = z.infer<typeof helperSchema>;

const landingSchema = z.object({
  tree: z.string(),
  writes: z.array(fileWriteSchema),
  /** Absent when fixes are being taken back. */
  fix: fixSchema.optional(),
  /** The last `count` fixes are rolled back, to see whether these checks are red without them. */
  rollback: z.object({ count: z.number(), red: z.array(checkResultSchema) }).optional(),
  moves: z.array(moveSchema),
});
export type Landing = z.infer<typeof landingSchema>;

/** Under `--fixer me`: what differs from the tree `from` is the user's fix for some of `ids`, and is not measured yet. */
const handEditsSchema = z.object({ from: z.string(), ids: z.array(z.string()) });
export type HandEdits = z.infer<typeof handEditsSchema>;

/** About edits that outgrow the contract. It borrows a finding's id, and leaves that finding as it stands. */
const editQuestionSchema = z.object({ id: z.string(), tree: z.string(), standing: standingSchema });
export type EditQuestion = z.infer<typeof editQuestionSchema>;

const commitIntentSchema = z.object({
  parent: z.string().nullable(),
  tree: z.string(),
  /** The entries of the user's index to reset after the commit, with the blob that each had; null for none. */
  indexEntries: z.array(indexEntrySchema.partial().extend({ path: z.string(), id: z.string().nullable() })),
  /** The files as they were before any hook ran: the folder beside the journal that holds them, and the state of each. */
  beforeHooks: z
    .object({
      folder: z.string(),
      files: z.array(fileWriteSchema),
      /** Edited, but private or too large to save. */
      unsaved: z.array(z.string()),
    })
    .optional(),
  /** The fixes undo all that was uncommitted, so only the index is brought up to HEAD. */
  isEmpty: z.boolean().optional(),
  message: z.string(),
  /** Written to the reflog, by which a resumed run knows its own commit. */
  marker: z.string(),
});
export type CommitIntent = z.infer<typeof commitIntentSchema>;

/** What a commit holds and no reviewer saw, because a hook changed it. */
const unreviewedSchema = z.object({ paths: z.array(z.string()), patch: z.string() });
export type Unreviewed = z.infer<typeof unreviewedSchema>;

/** A call that has ended, and whose step has not. A resumed run takes its reply in place of asking again. */
const keptReplySchema = z.object({
  /** The hash of what was asked, and of whom. */
  question: z.string(),
  role: roleSchema,
  stage: z.string(),
  kind: z.enum(['answer', 'malformed', 'mutated']),
  /** The hash under which it is stored. */
  stored: z.string(),
});
export type KeptReply = z.infer<typeof keptReplySchema>;

/** `isRegular`: the checks have been seen to write this file each time that they run. */
const rewriteSchema = z.object({ path: z.string(), id: z.string().nullable(), isRegular: z.boolean().optional() });
export type Rewrite = z.infer<typeof rewriteSchema>;

const approvalSchema = z.object({
  choice: z.enum(['commit', 'pick', 'leave', 'discard']),
  /** The tree without the fixes that were turned down. */
  tree: z.string(),
  moves: z.array(moveSchema),
});
export type Approval = z.infer<typeof approvalSchema>;

/** The finding `id` stands for those in `absorbed` from now on. */
const mergeSchema = z.object({
  id: z.string(),
  absorbed: z.array(z.string()),
  credits: z.array(creditSchema),
  fix: z.string().optional(),
});
export type Merge = z.infer<typeof mergeSchema>;

/** How many earlier runs raised a finding, and the first of them. */
const recurrenceSchema = z.object({ runs: z.number(), since: z.string() });
export type Recurrence = z.infer<typeof recurrenceSchema>;

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const moves = z.array(moveSchema);

export const eventSchema = z.discriminatedUnion('type', [
  event('run-started', { formatVersion: z.number(), run: z.string(), plan: planSchema }),
  event('run-resumed', {
    maxCalls: z.number().optional(),
    /** False for a run that passed and was left uncommitted. */
    commit: z.boolean().optional(),
    /** Only its verdict is missing, so the repository is not frozen again. */
    isOver: z.boolean().optional(),
    onStretch: planSchema.shape.onStretch.optional(),
    skip: z.array(z.string()),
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
  event('contract-settled', { contract: contractSchema, source: contractSourceSchema, hash: z.string() }),
  event('contract-widened', {
    contract: contractSchema,
    hash: z.string(),
    paths: z.array(z.string()),
    /** What else was allowed, in words. */
    allowances: z.array(z.string()).default([]),
  }),
  event('check-offered', { taken: checkSchema.optional() }),
  event('settled-recalled', { findings: z.array(findingSchema) }),
  event('panel-seated', { tree: z.string(), idle: z.array(lensSchema) }),
  event('agent-starting', { agent: z.string() }),
  event('call-started', {
    step: z.string(),
    role: roleSchema,
    agent: z.string(),
    stage: z.string(),
    round: z.number(),
    model: z.string().optional(),
    part: z.object({ number: z.number(), of: z.number() }).optional(),
  }),
  event('call-ended', {
    step: z.string(),
    reply: keptReplySchema.optional(),
    failure: z.string().optional(),
    usage: usageSchema.optional(),
  }),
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
  event('edits-answered', { answer: z.enum(STRETCH_CHOICES) }),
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
  }),
  event('noted', { note: z.string() }),
  event('halted', { halt: haltSchema }),
  event('run-stopped', { verdict: verdictSchema, obstacles: z.array(problemSchema) }),
]);
export type RunEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
