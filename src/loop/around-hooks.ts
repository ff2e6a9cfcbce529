import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freezeFiles } from '../git/freeze.ts';
import { findReviewable } from '../git/reviewable.ts';
import { listHooks } from '../git/snapshot.ts';
import { stateOf, stateOnDisk } from '../git/swap.ts';
import type { WorktreeListing } from '../git/worktree.ts';
import { applyWrites, asOnDisk, changesNothing, inverted, inWritingOrder } from '../git/writes.ts';
import type { FileWrite, IndexEntry } from '../model/change.ts';
import { type CommitIntent, MAX_SHOWN_CHARACTERS, type Unreviewed } from '../model/event.ts';
import { listSome, sha256, unique } from '../model/text.ts';
import { lstatIfPresent, writeLastingFile } from '../process/files.ts';
import { maskSecrets } from '../rules/mask.ts';
import type { Run } from './run.ts';

// Commit hooks set edits aside, and rewrite files. What they are given is saved, so that neither loses anything.

/** Saves the files of the commit and every other edited file. Undefined when there is no hook. */
export async function saveBeforeHooks(
  run: Run,
  { listing, index }: { listing: WorktreeListing; index: ReadonlyMap<string, IndexEntry> },
  committed: readonly string[],
  attempt: string,
): Promise<CommitIntent['beforeHooks']> {
  if ((await listHooks(run.repository)).size === 0) return undefined;
  const { root } = run.repository;
  const { isPrivate } = run.filter();
  const edited = [...listing.dirty.filter(({ isUntracked }) => !isUntracked), ...listing.staged];
  // Outside the commit, a file that is only intended to be added is as good as untracked, and may be a private one renamed.
  const others = edited.flatMap(({ path }) => (index.get(path)?.isIntentToAdd ? [] : path));
  const paths = unique([...committed, ...others]).filter((path) => !isPrivate(path));
  const folder = join('before-commit', attempt);
  const files: FileWrite[] = [];
  for (const path of paths) {
    const save = (content: Buffer): string => {
      writeLastingFile(join(run.journal.directory, folder, path), content);
      return sha256(content);
    };
    const file = asOnDisk(root, { save, load: (hash) => run.journal.load(hash) }, path);
    if (file) files.push(file);
  }
  return { folder, files };
}

/** The write from what a path holds now to what it held before the hooks. Undefined when that is the same. */
function wayBack(run: Run, folder: string, saved: FileWrite): FileWrite | undefined {
  const now = asOnDisk(run.repository.root, run.journal, saved.path);
  const write = now && { ...now, after: saved.after, isLink: saved.isLink, permissions: saved.permissions };
  if (!write || changesNothing(write)) return undefined;
  if (saved.after !== null) run.journal.save(readFileSync(join(run.journal.directory, folder, saved.path)));
  return write;
}

function changedSinceSaved(run: Run, { beforeHooks }: CommitIntent): FileWrite[] {
  const { root } = run.repository;
  return (beforeHooks?.files ?? []).filter(
    ({ path, after, isLink }) => stateOnDisk(root, path) !== stateOf(after, isLink),
  );
}

/** Of these files, those that hold exactly what one of the trees has for them, so that replacing them loses nothing. */
async function holdingOneOf(run: Run, files: readonly FileWrite[], trees: readonly string[]): Promise<FileWrite[]> {
  if (files.length === 0 || trees.length === 0) return [];
  const onDisk = await freezeFiles(
    run.store,
    files.map(({ path }) => path),
  );
  const listings = await Promise.all(trees.map((tree) => run.store.entries(tree)));
  return files.filter(({ path }) => listings.some((entries) => entries.get(path)?.id === onDisk[path]?.id));
}

/**
 * Gives back the edits that a killed hook had set aside, and says where the originals are of other files that changed.
 * `setAsideAs` are the trees that such a hook resets files to: none unless one was killed. `committed` are a hook's
 * edits that the commit holds.
 */
export async function restoreAfterHooks(
  run: Run,
  intent: CommitIntent,
  setAsideAs: readonly string[],
  committed: readonly string[] = [],
): Promise<void> {
  const { beforeHooks } = intent;
  if (!beforeHooks) return;
  const findChanged = (): FileWrite[] => changedSinceSaved(run, intent).filter(({ path }) => !committed.includes(path));
  const setAside = await holdingOneOf(run, findChanged(), setAsideAs);
  const writes = inWritingOrder(setAside.flatMap((saved) => wayBack(run, beforeHooks.folder, saved) ?? []));
  if (writes.length > 0 && applyWrites(run.repository.root, run.journal, writes) === undefined) {
    const paths = listSome(writes.map(({ path }) => path));
    run.note(`A commit hook was killed while it had set aside your edits to ${paths}. They have been put back.`);
  }
  const folder = join(run.journal.directory, beforeHooks.folder);
  const changed = findChanged().map(({ path }) => path);
  if (changed.length > 0 && lstatIfPresent(folder))
    run.note(
      `${listSome(changed)} changed since the hooks began. The files as they were before are kept in ${folder}.`,
    );
}

/** After a commit: what the hooks made it hold that nobody reviewed, and what they wrote to those files. */
export async function findHookEdits(
  run: Run,
  intent: CommitIntent,
  tree: string,
): Promise<{ unreviewed?: Unreviewed; hookWrites?: FileWrite[] }> {
  const paths = await run.store.changedPaths(intent.tree, tree);
  if (paths.length === 0) return {};
  const { files } = await findReviewable(run.store, intent.tree, tree, run.reviewFilter());
  const patch = await maskSecrets(files.map((file) => file.patch).join(''));
  const rewritten = changedSinceSaved(run, intent).filter(({ path }) => paths.includes(path));
  const hookWrites = (await holdingOneOf(run, rewritten, [tree]))
    .flatMap((saved) => wayBack(run, intent.beforeHooks?.folder ?? '', saved) ?? [])
    .map(inverted);
  return { unreviewed: { paths, patch: patch.slice(0, MAX_SHOWN_CHARACTERS) }, hookWrites };
}

/** The saved files stay only while they hold something that the tree does not. */
export function dropSavedFiles(run: Run, intent: CommitIntent): void {
  if (intent.beforeHooks && changedSinceSaved(run, intent).length === 0)
    rmSync(join(run.journal.directory, intent.beforeHooks.folder), { recursive: true, force: true });
}
