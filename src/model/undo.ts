import { z } from 'zod';
import { fileWriteSchema, indexEditSchema } from './change.ts';

/** A branch before and after; null where it does not exist. */
const branchMoveSchema = z.object({ name: z.string(), from: z.string().nullable(), to: z.string().nullable() });
export type BranchMove = z.infer<typeof branchMoveSchema>;

/** Work that spans several branches. `moves` has those that changed, and the two ends even if they did not. */
const switchesSchema = z.object({ fromBranch: z.string(), toBranch: z.string(), moves: z.array(branchMoveSchema) });
export type Switches = z.infer<typeof switchesSchema>;

/** What a run or an undo did to the repository. Both lists are in order, and may name a path more than once. */
const effectsSchema = z.object({
  /** The one that is checked out afterwards. */
  branch: z.string().nullable(),
  /** HEAD before and after; null on a branch with no commit. */
  from: z.string().nullable(),
  to: z.string().nullable(),
  switches: switchesSchema.optional(),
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
  /** The commits that leave their branches or, in a redo, return to them. Oldest first. */
  commits: z.array(z.string()),
  /** Commits that passed only together with those that leave. */
  noLongerPassed: z.array(z.string()),
  /** Files that changed while commit hooks ran, and were committed so. */
  hookEdits: z.array(z.string()).default([]),
  /** The run's receipts: the objects that carry them, and the hash under which they are saved for a redo. */
  receipts: z.object({ count: z.number(), objects: z.array(z.string()), saved: z.string() }).optional(),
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

export function hasEffects({ from, to, switches, writes, index }: Effects): boolean {
  return from !== to || switches !== undefined || writes.length > 0 || index.length > 0;
}

export function isMoved({ from, to }: BranchMove): boolean {
  return from !== to;
}

/** Less the branches that play no part. Undefined when there is nothing to it that HEAD's own move does not say. */
export function netSwitches({ fromBranch, toBranch, moves }: Switches): Switches | undefined {
  const kept = moves.filter((move) => isMoved(move) || move.name === fromBranch || move.name === toBranch);
  return kept.length > 1 ? { fromBranch, toBranch, moves: kept } : undefined;
}

export function reversedSwitches({ fromBranch, toBranch, moves }: Switches): Switches {
  const reversed = moves.map(({ name, from, to }) => ({ name, from: to, to: from }));
  return { fromBranch: toBranch, toBranch: fromBranch, moves: reversed };
}

/** The commits that the branches are at on one side of these moves. */
export function tipsOf(moves: readonly BranchMove[], side: 'from' | 'to'): string[] {
  return moves.flatMap((move) => move[side] ?? []);
}
