import { z } from 'zod';

export const FILE_MODES = { file: '100644', executable: '100755', symlink: '120000', submodule: '160000' } as const;

export const treeEntrySchema = z.object({ mode: z.string(), id: z.string() });
export type TreeEntry = z.infer<typeof treeEntrySchema>;

export function isRegularFile(entry: TreeEntry): boolean {
  return entry.mode === FILE_MODES.file || entry.mode === FILE_MODES.executable;
}

/** What the user's index holds for a path, with the marks that git keeps beside it. */
export const indexEntrySchema = treeEntrySchema.extend({
  isIntentToAdd: z.boolean().optional(),
  isAssumedUnchanged: z.boolean().optional(),
  isSkipped: z.boolean().optional(),
});
export type IndexEntry = z.infer<typeof indexEntrySchema>;

export const indexEditSchema = z.object({
  path: z.string(),
  before: indexEntrySchema.nullable(),
  after: indexEntrySchema.nullable(),
});
export type IndexEdit = z.infer<typeof indexEditSchema>;

/** One path that differs between two trees. A side is null where the path does not exist. */
export interface PathChange {
  path: string;
  /** Set for a rename. */
  oldPath?: string;
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export const skippedFileSchema = z.object({
  path: z.string(),
  reason: z.enum([
    'binary',
    'generated',
    'lock',
    'submodule',
    'private',
    'excluded',
    'oversized',
    'unreadable',
    'nested-repository',
    'dirty-submodule',
    'index-only',
    'left-out',
    'max-files',
  ]),
});
export type SkippedFile = z.infer<typeof skippedFileSchema>;

/** Source that should have been reviewed and was not, which rules out `pass`. */
export function isCut({ reason }: SkippedFile): boolean {
  return reason === 'oversized' || reason === 'unreadable' || reason === 'max-files';
}

/** Which part of the repository's changes a run is about. Paths are relative to the root. */
export const selectionSchema = z.object({
  source: z.enum(['everything', 'uncommitted', 'staged']),
  base: z.string().optional(),
  range: z.string().optional(),
  /** The range is then its commits, by id. The name takes the place of a branch's. */
  pullRequest: z.object({ name: z.string(), baseName: z.string() }).optional(),
  paths: z.array(z.string()),
  exclude: z.array(z.string()),
  maxFiles: z.number().optional(),
});
export type Selection = z.infer<typeof selectionSchema>;

/** Paths that stay out of every freeze of a run. */
export const setAsideSchema = z.object({
  /** Ignored at the first freeze; a later edit of `.gitignore` does not let them in. */
  ignored: z.array(z.string()),
  /** Private beyond the configured globs, such as the target of a rename. */
  private: z.array(z.string()),
  /** Untracked files that the user declined, or that lapping or a check wrote. */
  leftOut: z.array(z.string()),
  /** In a build: the owner's uncommitted work, which is no part of it. */
  ownWork: z.array(z.string()).optional(),
  /** What was among that and has gone since. It is theirs again if it comes back. */
  stashedWork: z.array(z.string()).optional(),
  /** For each such file, hashes of a few lines that the owner added. */
  ownLines: z.record(z.string(), z.array(z.string())).optional(),
  /** A tree of `.gitattributes` files, which stands in where the working tree has those of the reviewed commits. */
  attributes: z.string().optional(),
});
export type SetAside = z.infer<typeof setAsideSchema>;

export const NOTHING_SET_ASIDE: SetAside = { ignored: [], private: [], leftOut: [] };

/** The parts of the user's repository that must hold still while a run goes on. */
export const snapshotSchema = z.object({
  head: z.string().nullable(),
  headTree: z.string(),
  branch: z.string().nullable(),
  tree: z.string(),
  /** Fixed files, as they are on disk, that `tree` does not follow: unstaged under `--staged`, or outside the selection. */
  looseFixes: z.record(z.string(), treeEntrySchema.nullable()),
  index: z.string(),
  hooks: z.string(),
  settings: z.string(),
});
export type Snapshot = z.infer<typeof snapshotSchema>;

export const modeSchema = z.enum(['pre-commit', 'post-commit', 'patch']);
export type Mode = z.infer<typeof modeSchema>;

export const changeSetSchema = z.object({
  mode: modeSchema,
  /** Null in a repository with no commit. */
  base: z.string().nullable(),
  baseName: z.string(),
  /** The commits of base..HEAD. */
  commits: z.array(z.string()),
  /** In words: "10 commits, 1 edited file, 2 untracked". */
  coverage: z.string(),
  /** Every path that the change touches, both sides of a rename included. */
  paths: z.array(z.string()),
  /** The files that reviewers see in the diff. */
  files: z.array(z.string()),
  skipped: z.array(skippedFileSchema),
  isEmpty: z.boolean(),
  /** Hashes of some changed lines, to tell later whether this change is still inside a range. */
  sketch: z.array(z.string()),
});
export type ChangeSet = z.infer<typeof changeSetSchema>;

/** One file of a landing. The raw bytes before and after, or a link's target, are stored by hash; null is absence. */
export const fileWriteSchema = z.object({
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  permissionsBefore: z.number().optional(),
  permissions: z.number(),
  wasLink: z.boolean().optional(),
  isLink: z.boolean().optional(),
});
export type FileWrite = z.infer<typeof fileWriteSchema>;
