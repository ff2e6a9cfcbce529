import { join } from 'node:path';
import type { SkippedFile } from '../model/change.ts';
import { isCredentialPath, isSourcePath } from '../model/path-kinds.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import { refuseUnreadableNames } from './limits.ts';
import { isChosen, type PathFilter } from './path-filter.ts';
import type { Git } from './run-git.ts';
import { type DirtyPath, isOwnOutput, type WorktreeListing } from './worktree.ts';

export type Reason = SkippedFile['reason'] | 'unchosen' | 'silent';

export interface SortedPaths {
  /** Why each of these keeps its content from HEAD. */
  reasons: Map<string, Reason>;
  /** What is read from disk. */
  taken: DirtyPath[];
  /** Still on disk after `git rm --cached`: the deletion is taken, the file is not. */
  leftOnDisk: string[];
}

/** Decides, for each path that differs from HEAD, whether a freeze takes it in. Nothing is stored. */
export async function sortPaths(git: Git, listing: WorktreeListing, filter: PathFilter): Promise<SortedPaths> {
  const reasons = reasonsToSetAside(git.cwd, listing, filter, await findMovedCredentials(git, listing));
  // Such a name cannot be taken back out of an index, so it would be committed although it was set aside.
  refuseUnreadableNames(listing.staged.map(({ path }) => path));
  if (filter.stagedOnly) return { reasons, taken: [], leftOnDisk: [] };
  const removed = new Map(listing.staged.flatMap(({ path, before, after }) => (after ? [] : [[path, before?.id]])));
  const sorted: SortedPaths = { reasons, taken: [], leftOnDisk: [] };
  for (const entry of listing.dirty.filter(({ path }) => !reasons.has(path))) {
    // New source where `git mv` or `git rm` left a gap, such as a shim, is part of the change.
    const isTaken =
      !removed.has(entry.path) ||
      (isSourcePath(entry.path) && (await hashOnDisk(git, entry)) !== removed.get(entry.path));
    if (isTaken) sorted.taken.push(entry);
    else sorted.leftOnDisk.push(entry.path);
  }
  return sorted;
}

function reasonsToSetAside(
  root: string,
  listing: WorktreeListing,
  filter: PathFilter,
  moved: ReadonlySet<string>,
): Map<string, Reason> {
  const staged = new Map(listing.staged.map((change) => [change.path, change]));
  const dirty = new Map(listing.dirty.map((entry) => [entry.path, entry]));
  const reasonFor = (path: string): Reason | undefined => {
    const isUntracked = !staged.has(path) && dirty.get(path)?.isUntracked;
    const isNew = (isUntracked || staged.get(path)?.before === null) && !moved.has(path);
    // Claude Code's sandbox lays /dev/null over names such as .bashrc, and git lists those as untracked.
    if (isUntracked && !dirty.get(path)?.stats) return 'silent';
    if (isUntracked && (filter.wasIgnored(path) || isOwnOutput(dirty.get(path)?.stats))) return 'silent';
    if (filter.isPrivate(path) || (isNew && isCredentialPath(path))) return 'private';
    if (filter.isExcluded(path)) return 'excluded';
    if (!filter.isNamed(path)) return 'unchosen';
    return isUntracked && filter.isLeftOut(path) ? 'left-out' : undefined;
  };
  const reasons = new Map<string, Reason>();
  for (const path of unique([...staged.keys(), ...dirty.keys()])) {
    const reason = reasonFor(path);
    if (reason) reasons.set(path, reason);
  }
  // One that was moved and edited is new at its new path. Taking only its deletion would lose it from the repository.
  const hasNewCredentials = [...reasons].some(([path, reason]) => reason === 'private' && isCredentialPath(path));
  for (const path of hasNewCredentials ? [...staged.keys(), ...dirty.keys()] : []) {
    const isGone = dirty.has(path)
      ? !dirty.get(path)?.stats
      : staged.get(path)?.after === null && !lstatIfPresent(join(root, path));
    if (isGone && isCredentialPath(path) && !moved.has(path)) reasons.set(path, 'private');
  }
  for (const path of listing.nestedRepositories) {
    if (isChosen(filter, path) && !filter.wasIgnored(`${path}/`)) reasons.set(path, 'nested-repository');
  }
  return reasons;
}

/** Both paths of each committed `.env` or key file that has only moved, and so is not new. Set aside, it would be committed as a deletion. */
async function findMovedCredentials(git: Git, { staged, dirty, indexIds }: WorktreeListing): Promise<Set<string>> {
  const stagedPaths = new Set(staged.map(({ path }) => path));
  const deleted = dirty.flatMap(({ path, stats }) =>
    !stats && !stagedPaths.has(path) && isCredentialPath(path) ? path : [],
  );
  const deletedIds = deleted.length > 0 ? indexIds(deleted) : undefined;
  const gone = new Map([
    ...staged.flatMap(({ path, before, after }) =>
      !after && isCredentialPath(path) ? [[before?.id, path] as const] : [],
    ),
    ...deleted.map((path) => [deletedIds?.get(path), path] as const),
  ]);
  if (gone.size === 0) return new Set();
  const ids = new Map(staged.map(({ path, after }) => [path, after?.id]));
  for (const entry of dirty.filter(({ path }) => isCredentialPath(path)))
    ids.set(entry.path, await hashOnDisk(git, entry));
  return new Set(
    [...ids].flatMap(([path, id]) => (id !== undefined && gone.has(id) ? [path, gone.get(id) ?? path] : [])),
  );
}

async function hashOnDisk(git: Git, { path, stats }: DirtyPath): Promise<string | undefined> {
  return stats?.isFile() ? git.line(['hash-object', '--', path]) : undefined;
}
