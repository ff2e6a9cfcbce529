import { z } from 'zod';
import { fileWriteSchema } from './change.ts';
import { checkResultSchema } from './check.ts';
import { moveSchema, standingSchema } from './finding.ts';
import { NO_SIZE, sizeSchema } from './size.ts';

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

export const landingSchema = z.object({
  tree: z.string(),
  writes: z.array(fileWriteSchema),
  /** Absent when fixes are being taken back. */
  fix: fixSchema.optional(),
  /** The last `count` fixes are rolled back, to see whether these checks are red without them. */
  rollback: z.object({ count: z.number(), red: z.array(checkResultSchema) }).optional(),
  /** In a build: the drafted plan, or the file with a step's review. */
  document: z.object({ kind: z.enum(['plan', 'record']), path: z.string() }).optional(),
  moves: z.array(moveSchema),
});
export type Landing = z.infer<typeof landingSchema>;

/** Under `--fixer me`: what differs from the tree `from` is the user's fix for some of `ids`, and is not measured yet. */
export const handEditsSchema = z.object({ from: z.string(), ids: z.array(z.string()) });
export type HandEdits = z.infer<typeof handEditsSchema>;

/** About edits that outgrow the contract. It borrows a finding's id, and leaves that finding as it stands. */
export const editQuestionSchema = z.object({ id: z.string(), tree: z.string(), standing: standingSchema });
export type EditQuestion = z.infer<typeof editQuestionSchema>;

/** Why a finding is deferred, when the user unticked its fix. */
export const LEFT_OUT = 'you left its fix out';

export const approvalSchema = z.object({
  choice: z.enum(['commit', 'pick', 'leave', 'discard']),
  /** The tree without the fixes that were turned down. */
  tree: z.string(),
  moves: z.array(moveSchema),
});
export type Approval = z.infer<typeof approvalSchema>;
