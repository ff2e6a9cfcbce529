import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SkippedFile } from '../model/change.ts';
import { LappingError } from '../model/error.ts';
import { isCredentialPath } from '../model/path-kinds.ts';
import { count, listSome, unique } from '../model/text.ts';
import { isChosen, type PathFilter } from './path-filter.ts';
import { type Git, nulTerminated } from './run-git.ts';
import { reverting, TreeStore, writeTree } from './tree-store.ts';
import { type DirtyPath, isOwnOutput, listWorktree, type WorktreeListing } from './worktree.ts';

const MAX_CHANGED_FILES = 10_000;
const MAX_UNCOMMITTED_BYTES = 100 * 1024 * 1024;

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

type Reason = SkippedFile['reason'] | 'unchosen' | 'silent';

/** Records the working tree as a git tree. The user's index and objects are only read. */
export async function freeze(store: TreeStore, head: string | null, filter: PathFilter): Promise<Freeze> {
  const headTree = await store.treeOf(head);
  return store.withIndex('user', async (git) => {
    const listing = await listWorktree(git, headTree);
    const reasons = reasonsToSetAside(listing, filter);
    const taken = (): DirtyPath[] => takenPaths(listing, filter, reasons);
    refuseWhatCannotBeFrozen(taken());
    for (const path of await renamedFromPrivate(store, listing, taken(), reasons, headTree))
      reasons.set(path, 'private');

    await store.editIndex(git, reverting(listing.staged.filter(({ path }) => reasons.has(path))));
    await takeFromDisk(git, taken());
    const all = [...reasons];
    return {
      tree: await writeTree(git),
      headTree,
      listing,
      untracked: untrackedAmong(taken()),
      setAside: all.flatMap(([path, reason]) => (reason === 'unchosen' || reason === 'silent' ? [] : { path, reason })),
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
  const listing = await store.withIndex('user', (git) => listWorktree(git, headTree));
  return untrackedAmong(takenPaths(listing, filter, reasonsToSetAside(listing, filter)));
}

function untrackedAmong(paths: readonly DirtyPath[]): string[] {
  return paths.flatMap(({ path, isUntracked }) => (isUntracked ? path : []));
}

function reasonsToSetAside(listing: WorktreeListing, filter: PathFilter): Map<string, Reason> {
  const staged = new Map(listing.staged.map((change) => [change.path, change]));
  const dirty = new Map(listing.dirty.map((entry) => [entry.path, entry]));
  const reasonFor = (path: string): Reason | undefined => {
    const isUntracked = !staged.has(path) && dirty.get(path)?.isUntracked;
    const isNew = isUntracked || staged.get(path)?.before === null;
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
  for (const path of listing.nestedRepositories) {
    if (isChosen(filter, path) && !filter.wasIgnored(`${path}/`)) reasons.set(path, 'nested-repository');
  }
  return reasons;
}

function takenPaths(listing: WorktreeListing, filter: PathFilter, reasons: ReadonlyMap<string, Reason>): DirtyPath[] {
  if (filter.stagedOnly) return [];
  // After `git rm --cached` the file is untracked and on disk, and the user wants it gone from the commit.
  const stagedDeletions = new Set(listing.staged.flatMap(({ path, after }) => (after ? [] : path)));
  return listing.dirty.filter(({ path }) => !reasons.has(path) && !stagedDeletions.has(path));
}

async function takeFromDisk(git: Git, paths: readonly DirtyPath[]): Promise<void> {
  const update = async (flags: string[], entries: DirtyPath[]): Promise<void> => {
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
  if (gone.length === 0 && !listing.staged.some(({ path, after }) => !after && isPrivate(path))) return [];
  const directory = join(store.objectsDir, '..', 'rename-probe');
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

export function refuseUnreadableNames(paths: readonly string[]): void {
  const unreadable = paths.filter((path) => path.includes('\uFFFD'));
  if (unreadable.length === 0) return;
  throw new LappingError(
    `These file names are not valid UTF-8: ${listSome(unreadable)}.`,
    'Rename them, or commit them separately and review the rest with `--base`.',
  );
}

export function refuseTooManyFiles(paths: readonly string[]): void {
  if (paths.length <= MAX_CHANGED_FILES) return;
  throw new LappingError(
    `The change touches ${paths.length} files (such as ${listSome(paths, 2)}); the limit is ${MAX_CHANGED_FILES}.`,
    'Ignore or `--exclude` what is not part of it, or choose a nearer `--base`.',
  );
}

function refuseWhatCannotBeFrozen(taken: readonly DirtyPath[]): void {
  const paths = taken.map(({ path }) => path);
  refuseTooManyFiles(paths);
  refuseUnreadableNames(paths);
  const sizeOf = ({ stats }: DirtyPath): number => stats?.size ?? 0;
  const megabytes = (bytes: number): number => Math.round(bytes / 1024 / 1024);
  const total = taken.reduce((sum, entry) => sum + sizeOf(entry), 0);
  const [largest] = taken.toSorted((first, second) => sizeOf(second) - sizeOf(first));
  if (!largest || total <= MAX_UNCOMMITTED_BYTES) return;
  throw new LappingError(
    `The uncommitted change holds ${megabytes(total)} MB in ${count(taken.length, 'file')}; the limit is ` +
      `${megabytes(MAX_UNCOMMITTED_BYTES)} MB. The largest is ${largest.path} (${megabytes(sizeOf(largest))} MB).`,
    'Add stray files to .gitignore, or leave them out with `--exclude GLOB`.',
  );
}
