import { join } from 'node:path';
import type { TreeEntry } from '../model/change.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import type { NamedCommit } from './base.ts';
import type { History } from './history.ts';
import { pathsOf } from './path-changes.ts';
import { headCommit } from './repository.ts';
import type { TreeStore } from './tree-store.ts';
import { listWorktree } from './worktree.ts';

/** Someone's commits, which are reviewed whatever is checked out. */
export interface ReviewedCommits {
  /** What they are to join. It holds none of them. */
  base: NamedCommit;
  /** Where they left it. */
  fork: string;
  head: string;
  isPullRequest?: boolean;
}

/** The part of the working tree that may be the work of the reviewed commits. */
export interface RangeEdits {
  /** Each such path that differs from the base, with the base's entry. */
  inCheckout: Map<string, TreeEntry | null>;
  /** Every blob that they gave each path. Undefined stands for a deletion. */
  versions: Map<string, Set<string | undefined>>;
}

/**
 * A merge, a squash or a cherry-pick can blend the author's version of a file with any other. So whatever they
 * touched counts as theirs, unless it is exactly as in the base.
 */
export async function findRangeEdits(
  store: TreeStore,
  history: History,
  { base, fork, head, isPullRequest }: ReviewedCommits,
  isOfInterest: (path: string) => boolean = () => true,
): Promise<RangeEdits> {
  const { repository } = store;
  const checkedOut = await headCommit(repository);
  const commits = (await history.commits(fork, head)).map(({ id }) => id);
  // The checkout may be at an earlier push, whose edit a later commit takes back.
  const changes = await Promise.all([store.changes(fork, head), store.changesIn(commits)]);
  const versions: RangeEdits['versions'] = new Map();
  for (const { path, after } of changes.flat().filter(({ path }) => isOfInterest(path)))
    versions.set(path, (versions.get(path) ?? new Set<string | undefined>()).add(after?.id));
  const unmerged = isPullRequest && checkedOut ? await findUnmergedPaths(store, history, checkedOut, base) : [];
  const touched = unique([...versions.keys(), ...unmerged.filter(isOfInterest)]);
  const inCheckout: RangeEdits['inCheckout'] = new Map();
  if (touched.length === 0) return { inCheckout, versions };

  const headTree = await store.treeOf(checkedOut);
  const [committed, inBase, listing] = await Promise.all([
    store.entries(headTree),
    store.entries(await store.treeOf(base.commit)),
    store.withIndex('user', (git) => listWorktree(git, headTree)),
  ]);
  const staged = new Map(listing.staged.map(({ path, after }) => [path, after]));
  const dirty = new Set(listing.dirty.map(({ path }) => path));
  for (const path of touched) {
    const indexed = staged.has(path) ? staged.get(path) : committed.get(path);
    const stats = dirty.has(path) || !indexed ? lstatIfPresent(join(repository.root, path)) : undefined;
    const isEdited = dirty.has(path) || (stats !== undefined && !stats.isDirectory());
    const id = !isEdited
      ? indexed?.id
      : stats && (stats.isFile() ? await store.git.line(['hash-object', '--', path]) : 'link');
    const original = inBase.get(path) ?? null;
    const isAsInBase = id === original?.id && (isEdited || indexed?.mode === original?.mode);
    if (!isAsInBase) inCheckout.set(path, original);
  }
  return { inCheckout, versions };
}

/** After a forced push, the checkout can hold commits of the author's that are no longer in the pull request. */
async function findUnmergedPaths(
  store: TreeStore,
  history: History,
  checkedOut: string,
  base: NamedCommit,
): Promise<string[]> {
  const tips = (await history.branches()).flatMap(({ branch, commit }) => (branch === base.name ? commit : []));
  const unmerged = await store.git.line(['rev-list', checkedOut, '--not', base.commit, ...tips, '--']);
  return pathsOf(await store.changesIn(unmerged.split('\n').filter(Boolean)));
}
