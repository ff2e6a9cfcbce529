import { z } from 'zod';
import { problemSchema } from './outcome.ts';
import { type ListedCommit, type Receipt, receiptSchema } from './receipt.ts';

export const COVERAGE_VERSION = 1;

/** The ways in which a commit is covered, the closest first. */
export const COVERS = ['exact', 'same-tree', 'reworded', 'rebased', 'squashed', 'clean-merge', 'empty'] as const;
export type Cover = (typeof COVERS)[number];

const gapSchema = z.enum([
  'no-receipt',
  'edited',
  'merge',
  'later-commits',
  'unreviewed-paths',
  'private-paths',
  'rules-only',
  'damaged',
  'newer',
]);
export type Gap = z.infer<typeof gapSchema>;

const commitCoverageSchema = z.object({
  commit: z.string(),
  subject: z.string(),
  covered: z.boolean(),
  how: z.enum(COVERS).nullable().describe('Null for a gap.'),
  gap: gapSchema.nullable(),
  reason: z.string(),
  command: z.string().nullable().describe('What closes the gap, where a run can.'),
  receipt: receiptSchema.nullable().describe('The one that `reason` is about.'),
});
export type CommitCoverage = z.infer<typeof commitCoverageSchema>;

export const coverageSchema = z
  .object({
    formatVersion: z.literal(COVERAGE_VERSION),
    verdict: z.enum(['pass', 'empty', 'findings']),
    range: z.string().describe('In words.'),
    commits: z.array(commitCoverageSchema).describe('Oldest first.'),
    obstacles: z.array(problemSchema),
  })
  .describe('What `lapping verify --format json` prints.');
export type Coverage = z.infer<typeof coverageSchema>;

/** A commit is covered when it has no gap. */
export interface Judgement {
  commit: ListedCommit;
  how?: Cover;
  gap?: Gap;
  receipt?: Receipt;
}

/** Gaps that the caller puts up with. */
export interface Leniency {
  allowRulesOnly?: boolean;
  allowPrivate?: boolean;
}
