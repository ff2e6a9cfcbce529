import { z } from 'zod';
import { fileWriteSchema, indexEntrySchema } from './change.ts';

export const commitIntentSchema = z.object({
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
export const unreviewedSchema = z.object({ paths: z.array(z.string()), patch: z.string() });
export type Unreviewed = z.infer<typeof unreviewedSchema>;
