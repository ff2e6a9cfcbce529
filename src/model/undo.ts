import { z } from 'zod';
import { fileWriteSchema, indexEditSchema } from './change.ts';

/** What a run or an undo did to the repository. Both lists are in order, and may name a path more than once. */
const effectsSchema = z.object({
  branch: z.string().nullable(),
  /** HEAD before and after; null on a branch with no commit. */
  from: z.string().nullable(),
  to: z.string().nullable(),
  writes: z.array(fileWriteSchema),
  index: z.array(indexEditSchema),
});
export type Effects = z.infer<typeof effectsSchema>;

const undoIntentSchema = z.object({
  type: z.literal('undo-intended'),
  formatVersion: z.number(),
  /** The run or undo that is taken back. */
  target: z.string(),
  /** The run at the start of that chain, and whether its work is there again afterwards. */
  origin: z.string(),
  isRedo: z.boolean(),
  effects: effectsSchema,
  /** The commits that leave the branch or, in a redo, return to it. Oldest first. */
  commits: z.array(z.string()),
  /** Commits that passed only together with those that leave. */
  noLongerPassed: z.array(z.string()),
  /** Files that changed while commit hooks ran, and were committed so. */
  hookEdits: z.array(z.string()).default([]),
  /** Paths where later edits are merged around. */
  merged: z.array(z.string()),
});
export type UndoIntent = z.infer<typeof undoIntentSchema>;

export const undoEventSchema = z.discriminatedUnion('type', [
  undoIntentSchema,
  /** The branch and the files are back. From here on it is only ever completed. */
  z.object({ type: z.literal('files-restored') }),
  z.object({ type: z.literal('undone') }),
  z.object({ type: z.literal('undo-abandoned'), reason: z.string() }),
]);
export type UndoEvent = z.infer<typeof undoEventSchema>;

export interface UndoState {
  run: string;
  intent: UndoIntent;
  stage: UndoEvent['type'];
  /** Why it was abandoned. */
  reason?: string;
}

export function isUnfinished({ stage }: UndoState): boolean {
  return stage === 'undo-intended' || stage === 'files-restored';
}

export function hasEffects({ from, to, writes, index }: Effects): boolean {
  return from !== to || writes.length > 0 || index.length > 0;
}
