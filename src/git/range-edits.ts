import { join } from 'node:path';
import type { TreeEntry } from '../model/change.ts';
import { lstatIfPresent } from '../process/files.ts';
import type { NamedCommit } from './base.ts';
import type { History } from './history.ts';
import { currentBranch, findOperation, headCommit } from './repository.ts';
import type { TreeStore } from './tree-store.ts';
import { listWorktree } from './worktree.ts';

/** Someone's commits, which are reviewed whatever is checked out. */
export interface ReviewedCommits {
  /** What they are to join. It holds none of them. */
  base: NamedCommit;
  /** Where they left it. */
  fork: string;
  head: string;
}

/** The part of the working tree that is the work of the reviewed commits, and not the user's. */
export interface RangeEdits {
  /** Each path that differs from the base because of them, with the base's entry. */
  inCheckout: Map<string, TreeEntry | null>;
  /** Every blob that they gave each path. Undefined stands for a deletion. */
  versions: Map<string, Set<string | undefined>>;
}

export async function findRangeEdits(
  store: TreeStore,
  history: History,
  { base, fork, head }: ReviewedCommits,
  isOfInterest: (path: string) => boolean = () => true,
): Promise<RangeEdits> {
  const commits = (await history.commits(fork, head)).map(({ id }) => id);
  // The checkout may be at an earlier push, whose edit a later commit takes back.
  const changes = await Promise.all([store.changes(fork, head), store.changesIn(commits)]);
  const versions: RangeEdits['versions'] = new Map();
  for (const { path, after } of changes.flat().filter(({ path }) => isOfInterest(path)))
    versions.set(path, (versions.get(path) ?? new Set<string | undefined>()).add(after?.id));
  const inCheckout: RangeEdits['inCheckout'] = new Map();
  if (versions.size === 0) return { inCheckout, versions };

  const { repository } = store;
  const checkedOut = await headCommit(repository);
  const headTree = await store.treeOf(checkedOut);
  const [committed, inBase, listing, mayHoldRange] = await Promise.all([
    store.entries(headTree),
    store.entries(await store.treeOf(base.commit)),
    store.withIndex('user', (git) => listWorktree(git, headTree)),
    mayHold(store, history, checkedOut, head, commits),
  ]);
  const staged = new Map(listing.staged.map(({ path, after }) => [path, after]));
  const dirty = new Set(listing.dirty.map(({ path }) => path));
  const isMerging = findOperation(repository) !== undefined;
  for (const [path, ids] of versions) {
    const indexed = staged.has(path) ? staged.get(path) : committed.get(path);
    const stats = dirty.has(path) || !indexed ? lstatIfPresent(join(repository.root, path)) : undefined;
    const isEdited = dirty.has(path) || (stats !== undefined && !stats.isDirectory());
    const id = !isEdited
      ? indexed?.id
      : stats && (stats.isFile() ? await store.git.line(['hash-object', '--', path]) : 'link');
    const isTheirs = ids.has(id) || (!isEdited && (staged.has(path) ? isMerging : mayHoldRange));
    const original = inBase.get(path) ?? null;
    const isAsInBase = id === original?.id && (isEdited || indexed?.mode === original?.mode);
    if (isTheirs && !isAsInBase) inCheckout.set(path, original);
  }
  return { inCheckout, versions };
}

/** CI checks out a merge or a squash of its own making, detached and often with its parents cut off. */
async function mayHold(
  { repository }: TreeStore,
  history: History,
  checkedOut: string | null,
  head: string,
  commits: readonly string[],
): Promise<boolean> {
  if (checkedOut === null) return false;
  if ((await currentBranch(repository)) === null || (await history.isShallow())) return true;
  const missing = new Set((await history.commits(checkedOut, head)).map(({ id }) => id));
  return commits.some((commit) => !missing.has(commit));
}
