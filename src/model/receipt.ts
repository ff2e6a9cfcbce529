import { z } from 'zod';
import { contractSchema } from './contract.ts';
import { parseJson } from './json.ts';

export const RECEIPT_VERSION = 1;
export const NOTES_REF = 'refs/notes/lapping';

const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const amount = z.number().int().nonnegative();
const fingerprints = z
  .array(z.string())
  .describe('Hashes of the edits and their places. A clean rebase keeps at least one of them.');

const pathGroupSchema = z.object({
  reason: z.string(),
  count: amount,
  paths: z.array(z.string()).describe('The first few.'),
});
export type PathGroup = z.infer<typeof pathGroupSchema>;

const reviewSchema = z.object({
  reviewedBy: z.enum(['model', 'rules']).describe('`rules`: no model read the change.'),
  preset: z.string().describe('`finish` or `build`.'),
  contract: z
    .object({
      source: z.string(),
      terms: contractSchema.nullable().describe('Shortened. Null when they came from a private or ignored file.'),
    })
    .nullable(),
  reviewers: z.array(z.object({ name: z.string(), model: z.string().nullable(), rounds: amount, status: z.string() })),
  helpers: z
    .array(z.object({ role: z.string(), name: z.string(), model: z.string().nullable() }))
    .describe('Who verified, fixed or built.'),
  outcomes: z.object({ fixed: amount, deferred: amount, rejected: amount }).describe('Of the findings.'),
  checks: z.object({ green: amount, red: amount }).describe('Only a check that was red before any fix can be red.'),
  notReReviewed: z
    .object({
      count: amount,
      findings: z.array(z.string()),
      paths: z.array(z.string()),
      isPicked: z.boolean().optional().describe('The author took fixes out after the last review.'),
    })
    .describe('Fixes that no reviewer read afterwards.'),
});
/** What is the same for all the commits that were reviewed together. */
export type ReceiptReview = z.infer<typeof reviewSchema>;

export const receiptSchema = z
  .object({
    formatVersion: z.literal(RECEIPT_VERSION),
    run: z.string(),
    startedAt: z.iso.datetime(),
    lapping: z.string().describe('The version that wrote it.'),
    commit: z
      .object({
        id: objectId,
        parents: z.array(objectId),
        message: z.string().describe('A hash.'),
        authoredAt: z.number(),
      })
      .nullable()
      .describe('Null for work that passed and was left uncommitted.'),
    parentTree: objectId,
    tree: objectId,
    fingerprints,
    range: z
      .object({
        baseTree: objectId,
        tree: objectId,
        later: amount.describe('How many commits followed this one. It passed only together with them.'),
        fingerprints: fingerprints.optional().describe('On the last commit, if no commit has `unreviewed` paths.'),
      })
      .describe('The change that was reviewed as a whole.'),
    unreviewed: z.array(pathGroupSchema).describe('Paths of this commit that the run did not answer for.'),
    skipped: z.array(pathGroupSchema).describe('Paths of this commit that need no reviewer, such as lock files.'),
    ...reviewSchema.shape,
  })
  .describe(`One line of a note under ${NOTES_REF}: its author's claim that a run passed a commit.`);
export type Receipt = z.infer<typeof receiptSchema>;

/** Why a path is in `unreviewed`. */
export type UnreviewedReason = 'private' | 'excluded' | 'not-chosen' | 'hook' | 'after-review';

export interface ListedCommit {
  id: string;
  parentTree: string;
  tree: string;
  parents: string[];
  subject: string;
  /** A hash. */
  message: string;
  authoredAt: number;
  /** Why it holds nothing of its own to review. */
  addsNothing?: 'empty' | 'clean-merge';
}

export function isMerge(commit: { parents: string[] } | null | undefined): boolean {
  return (commit?.parents.length ?? 0) > 1;
}

/** One receipt a line, so that git can join two notes without harming either. */
export function linesOfNote(note: string): string[] {
  return note.split('\n').filter((line) => line.trim() !== '');
}

const headerSchema = z.object({ formatVersion: z.number().int() });

export type NoteLine = Receipt | 'newer' | 'damaged';

export function parseNoteLine(line: string): NoteLine {
  const receipt = parseJson(line, receiptSchema);
  return receipt ?? ((parseJson(line, headerSchema)?.formatVersion ?? 0) > RECEIPT_VERSION ? 'newer' : 'damaged');
}

/** What a run has come to in the notes. */
export const receiptsOutcomeSchema = z.object({
  commits: z.array(z.string()).describe('Those that have a receipt of this run.'),
  partlyReviewed: z.array(z.string()).describe('Those of them with paths that the run did not answer for.'),
  uncommittedTree: z.string().optional().describe('Work with a receipt, which covers a commit of exactly that.'),
  failure: z.string().optional(),
});
export type ReceiptsOutcome = z.infer<typeof receiptsOutcomeSchema>;
