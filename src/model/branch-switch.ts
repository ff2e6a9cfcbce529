import { z } from 'zod';

/**
 * HEAD leaves one branch for another, which is made or moved on the way. Both ends hold the same tree, so no file and
 * no index entry changes.
 */
export const branchSwitchSchema = z.object({
  from: z.string(),
  /** The commit at which `from` is left. */
  head: z.string(),
  to: z.string(),
  /** Where `to` is beforehand, or null for a new branch. */
  was: z.string().nullable(),
  /** Where `to` is afterwards. */
  at: z.string(),
});
export type BranchSwitch = z.infer<typeof branchSwitchSchema>;
