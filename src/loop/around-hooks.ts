import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freezeFiles } from '../git/freeze.ts';
import { MAX_SAVED_BYTES } from '../git/limits.ts';
import { findReviewable } from '../git/reviewable.ts';
import { listHooks } from '../git/snapshot.ts';
import { stateOf, stateOnDisk } from '../git/swap.ts';
import { listModified, type WorktreeListing } from '../git/worktree.ts';
import { applyWrites, asOnDisk, changesNothing, inverted, inWritingOrder } from '../git/writes.ts';
import type { FileWrite, IndexEntry } from '../model/change.ts';
import type { CommitIntent, Unreviewed } from '../model/commit.ts';
import { MAX_SHOWN_CHARACTERS } from '../model/outcome.ts';
import { listSome, sha256, unique } from '../model/text.ts';
import { lstatIfPresent, writeLastingFile } from '../process/files.ts';
import { maskSecrets } from '../rules/mask.ts';
import { guardSecrets } from './guard-secrets.ts';
import type { Run } from './run.ts';

// Commit hooks set edits aside, and rewrite files. What they are given is saved, so that neither loses anything.

/** Saves the files of the commit and every other edited file that may be. Undefined when there is no hook. */
export async function saveBeforeHooks(
  run: Run,
  { listing, index }: { listing: WorktreeListing; index: ReadonlyMap<string, IndexEntry> },
  committed: readonly string[],
  attempt: string,
): Promise<CommitIntent['beforeHooks']> {
  if ((await listHooks(run.repository)).size === 0) return undefined;
  const { root } = run.repository;
  const { isPrivate } = run.filter();
  const inTree = await run.store.entries(run.frozen.tree);
  const edited = [...listing.dirty.filter(({ isUntracked }) => !isUntracked), ...listing.staged];
  let room = MAX_SAVED_BYTES;
  const paths = unique([...committed, ...edited.map(({ path }) => path)]).filter((path) => {
    const size = lstatIfPresent(join(root, path))?.size;
    // Hooks leave untracked files alone, and one that is only intended to be added may be a private one renamed.
    const isTracked = inTree.has(path) || (index.has(path) && !index.get(path)?.isIntentToAdd);
    if (isPrivate(path) || (size !== undefined && (!isTracked || size > room))) return false;
    room -= size ?? 0;
    return true;
  });
  const saved = new Set(paths);
  const unsaved = (await listModified(run.repository)).filter((path) => !saved.has(path));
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
  return { folder, files, unsaved };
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
  const modified = new Set(beforeHooks.unsaved.length > 0 ? await listModified(run.repository) : []);
  const gone = beforeHooks.unsaved.filter((path) => !modified.has(path));
  if (gone.length > 0) {
    run.note(
      `Your unstaged edits to ${listSome(gone)} are gone since the hooks began, and lapping keeps no copy of private or very large files. Look in \`git stash list\` and your hook manager's backups.`,
    );
  }
}

/** After a commit: what the hooks made it hold that nobody reviewed, and what they wrote to those files. */
export async function findHookEdits(
  run: Run,
  intent: CommitIntent,
  tree: string,
): Promise<{ unreviewed?: Unreviewed; hookWrites?: FileWrite[] }> {
  const paths = await run.store.changedPaths(intent.tree, tree);
  if (paths.length === 0) return {};
  await guardSecrets(run);
  const { files } = await findReviewable(run.store, intent.tree, tree, run.reviewFilter());
  const patch = await maskSecrets(files.map((file) => file.patch).join(''));
  const rewritten = changedSinceSaved(run, intent).filter(({ path }) => paths.includes(path));
  const hookWrites = (await holdingOneOf(run, rewritten, [tree]))
    .flatMap((saved) => wayBack(run, intent.beforeHooks?.folder ?? '', saved) ?? [])
    .map(inverted);
  return { unreviewed: { paths, patch: patch.slice(0, MAX_SHOWN_CHARACTERS) }, hookWrites };
}

/** A saved file stays only if it holds something that the tree does not. */
export function dropSavedFiles(run: Run, intent: CommitIntent): void {
  if (!intent.beforeHooks) return;
  const folder = join(run.journal.directory, intent.beforeHooks.folder);
  const changed = new Set(changedSinceSaved(run, intent));
  const unchanged = intent.beforeHooks.files.filter((file) => file.after !== null && !changed.has(file));
  for (const path of changed.size > 0 ? unchanged.map((file) => join(folder, file.path)) : [folder])
    rmSync(path, { recursive: true, force: true });
}
