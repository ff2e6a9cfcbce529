import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SkippedFile, TreeEntry } from '../model/change.ts';
import { unique } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import { LastFreeze } from './last-freeze.ts';
import { refuseWhatCannotBeFrozen } from './limits.ts';
import { reverting } from './path-changes.ts';
import type { PathFilter } from './path-filter.ts';
import { type Git, nulTerminated } from './run-git.ts';
import { type Reason, sortPaths } from './sort-paths.ts';
import { TreeStore, writeTree } from './tree-store.ts';
import { type DirtyPath, listWorktree, type WorktreeListing } from './worktree.ts';

export interface Freeze {
  /** HEAD's tree with the chosen changes, and no others. */
  tree: string;
  headTree: string;
  listing: WorktreeListing;
  /** Untracked files that the tree holds. */
  untracked: string[];
  /** Changed paths that the tree does not hold as they are on disk. */
  setAside: SkippedFile[];
  /** Uncommitted files outside the selection. */
  unchosen: string[];
}

/**
 * Records the working tree as a git tree. The user's index and objects are only read.
 * With git's `settings`, as `git config --list` has just given them, it is quicker the next time.
 */
export async function freeze(
  store: TreeStore,
  head: string | null,
  filter: PathFilter,
  settings?: readonly string[],
): Promise<Freeze> {
  const headTree = await store.treeOf(head);
  const last = LastFreeze.of(store);
  return store.withIndex('user', async (git, file) => {
    const index = await last.listIndex(git, file, headTree, settings);
    const listing = await listWorktree(git, headTree, index);
    const { reasons, taken: candidates, leftOnDisk } = await sortPaths(git, listing, filter);
    refuseWhatCannotBeFrozen(candidates);
    for (const path of await renamedFromPrivate(store, listing, candidates, reasons, headTree))
      reasons.set(path, 'private');
    const taken = candidates.filter(({ path }) => !reasons.has(path));

    const reverts = reverting(listing.staged.filter(({ path }) => reasons.has(path)));
    const recipe = { index, dirty: listing.dirty, reverted: [...reverts.keys()], taken };
    const tree = await last.treeFor(git, recipe, async () => {
      if (listing.staged.length + taken.length === 0) return headTree;
      await store.editIndex(git, reverts);
      await takeFromDisk(git, taken);
      return writeTree(git);
    });
    const all = [...reasons];
    return {
      tree,
      headTree,
      listing,
      untracked: untrackedAmong(taken),
      setAside: [
        ...all.flatMap(([path, reason]) => (reason === 'unchosen' || reason === 'silent' ? [] : { path, reason })),
        ...leftOnDisk.map((path) => ({ path, reason: 'left-out' as const })),
      ],
      unchosen: unique([
        ...all.flatMap(([path, reason]) => (reason === 'unchosen' ? path : [])),
        ...(filter.stagedOnly ? listing.dirty.flatMap(({ path }) => (reasons.has(path) ? [] : path)) : []),
      ]),
    };
  });
}

/** The untracked files that a freeze would take in. Nothing is stored. */
export async function listUntracked(store: TreeStore, head: string | null, filter: PathFilter): Promise<string[]> {
  const headTree = await store.treeOf(head);
  return store.withIndex('user', async (git) => {
    const { taken } = await sortPaths(git, await listWorktree(git, headTree), filter);
    return untrackedAmong(taken);
  });
}

/** A few files as they are on disk, whatever the selection. */
export async function freezeFiles(
  store: TreeStore,
  paths: readonly string[],
): Promise<Record<string, TreeEntry | null>> {
  if (paths.length === 0) return {};
  const onDisk = paths.map((path) => {
    const stats = lstatIfPresent(join(store.repository.root, path));
    return { path, stats: stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined };
  });
  const tree = await store.withIndex('user', async (git) => {
    await takeFromDisk(git, onDisk);
    return writeTree(git);
  });
  const entries = await store.entries(tree);
  return Object.fromEntries(paths.map((path) => [path, entries.get(path) ?? null]));
}

/** Takes blobs that a freeze has just written out of the store again. The user's objects are not touched. */
export function forgetBlobs(store: TreeStore, ids: Iterable<string>): void {
  for (const id of ids) rmSync(join(store.objectsDir, id.slice(0, 2), id.slice(2)), { force: true });
}

function untrackedAmong(paths: readonly DirtyPath[]): string[] {
  return paths.flatMap(({ path, isUntracked }) => (isUntracked ? path : []));
}

type OnDisk = Pick<DirtyPath, 'path' | 'stats'>;

async function takeFromDisk(git: Git, paths: readonly OnDisk[]): Promise<void> {
  const update = async (flags: string[], entries: OnDisk[]): Promise<void> => {
    if (entries.length === 0) return;
    await git.bytes(['update-index', ...flags, '-z', '--stdin'], {
      input: nulTerminated(entries.map(({ path }) => path)),
    });
  };
  await update(
    ['--force-remove'],
    paths.filter(({ stats }) => !stats),
  );
  await update(
    ['--add', '--remove', '--replace'],
    paths.filter(({ stats }) => stats),
  );
}

/** Git must hash files to see a rename, so this is done in a store that is thrown away. */
async function renamedFromPrivate(
  store: TreeStore,
  listing: WorktreeListing,
  taken: readonly DirtyPath[],
  reasons: ReadonlyMap<string, Reason>,
  headTree: string,
): Promise<string[]> {
  const isPrivate = (path: string | undefined): boolean => reasons.get(path ?? '') === 'private';
  const gone = listing.dirty.filter(({ path, stats }) => !stats && isPrivate(path));
  const directory = join(store.objectsDir, '..', 'rename-probe');
  // A run that was killed has left its own behind.
  rmSync(directory, { recursive: true, force: true });
  if (gone.length === 0 && !listing.staged.some(({ path, after }) => !after && isPrivate(path))) return [];
  try {
    const probe = new TreeStore(store.repository, directory);
    const [indexTree, diskTree] = await probe.withIndex('user', async (git) => {
      const before = await writeTree(git);
      await takeFromDisk(git, [...taken, ...gone]);
      return [before, await writeTree(git)] as const;
    });
    const changes = await Promise.all([
      probe.changes(headTree, diskTree, { renames: true }),
      probe.changes(headTree, indexTree, { renames: true }),
      probe.changes(indexTree, diskTree, { renames: true }),
    ]);
    return changes.flat().flatMap(({ path, oldPath }) => (isPrivate(oldPath) ? path : []));
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
