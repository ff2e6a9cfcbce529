import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FILE_MODES, type PathChange } from '../model/change.ts';
import { LappingError } from '../model/error.ts';
import type { CommitIntent } from '../model/event.ts';
import { writePrivateFile } from '../process/files.ts';
import { tailOf } from '../process/run-program.ts';
import { writeGuardedHooks } from './hook-guard.ts';
import type { PathFilter } from './path-filter.ts';
import { headCommit, type Repository } from './repository.ts';
import { type Git, nulTerminated } from './run-git.ts';
import { listHooks } from './snapshot.ts';
import { applying, parseRawDiff, reverting, type TreeEdits, type TreeStore } from './tree-store.ts';
import type { WorktreeListing } from './worktree.ts';

/** Git, or one of the user's hooks, would not make the commit. */
export class CommitRefused extends LappingError {
  constructor(
    message: string,
    suggestion: string,
    readonly output?: string,
  ) {
    super(message, suggestion);
  }
}

export function refuseLockedIndex(repository: Repository): void {
  const lock = `${repository.indexFile}.lock`;
  if (!existsSync(lock)) return;
  throw new CommitRefused(
    `The index is locked by ${lock}.`,
    'Wait for the git command that holds it, or delete that file if none is running. Then run `lapping resume`.',
  );
}

/** A hook that stashes edits and is then killed does not give them back, so they are saved first. */
export async function saveDirtyFiles(
  repository: Repository,
  listing: WorktreeListing,
  filter: PathFilter,
  directory: string,
): Promise<void> {
  if ((await listHooks(repository)).size === 0) return;
  for (const { path, stats, isUntracked } of listing.dirty) {
    // Untracked files that are part of the change are in the frozen tree; hooks leave the others alone.
    if (!stats?.isFile() || isUntracked || filter.isPrivate(path)) continue;
    writePrivateFile(join(directory, path), readFileSync(join(repository.root, path)));
  }
}

/** Commits exactly `intent.tree` through the user's own `git commit`, so that hooks and signing apply. */
export async function makeCommit(store: TreeStore, intent: CommitIntent, scratch: string): Promise<string> {
  const { repository } = store;
  const parentTree = await store.treeOf(intent.parent);
  const changes = await store.changes(parentTree, intent.tree);
  await publishBlobs(store, changes);
  const quoted = [
    '-c',
    'core.quotePath=true',
    'diff-tree',
    '-r',
    '--name-only',
    '--no-renames',
    '--diff-filter=d',
    parentTree,
    intent.tree,
  ];
  const hooks = join(scratch, 'hooks');
  rmSync(hooks, { recursive: true, force: true });
  writeGuardedHooks(hooks, await listHooks(repository), { ...intent, quotedPaths: await store.git.line(quoted) });

  const result = await store.withIndex('user', async (git, indexFile) => {
    await store.editIndex(git, new Map([...(await differenceFromIndex(git, intent.tree)), ...applying(changes)]));
    // Not through our store: the index must not remember trees that the user's repository lacks.
    const tree = await repository.git.line(['write-tree', '--missing-ok'], { env: { GIT_INDEX_FILE: indexFile } });
    if (tree !== intent.tree) {
      throw new CommitRefused(
        'The commit would not hold exactly what was reviewed.',
        'Run `lapping resume` to freeze the change again.',
      );
    }
    return repository.porcelain.attempt(
      ['-c', `core.hooksPath=${hooks}`, 'commit', '--quiet', '--cleanup=whitespace', '--file=-'],
      { input: intent.message, env: { GIT_INDEX_FILE: indexFile, GIT_REFLOG_ACTION: intent.marker } },
    );
  });
  const commit = await findCommit(store, intent, result.exitCode === 0);
  if (commit) return commit;
  throw new CommitRefused(
    'git refused the commit. The change and its fixes are in the working tree.',
    'Mend what git or the hook reports, then run `lapping resume`.',
    tailOf(`${result.stdout.toString('utf8')}\n${result.stderr}`, 30, 4000),
  );
}

async function differenceFromIndex(git: Git, tree: string): Promise<TreeEdits> {
  const fields = await git.fields(['diff-index', '--cached', '-z', '--no-renames', '--ignore-submodules=none', tree]);
  return reverting(parseRawDiff(fields));
}

/** Only now, and only what the commit needs, does anything enter the user's object store. */
async function publishBlobs(store: TreeStore, changes: readonly PathChange[]): Promise<void> {
  const ids = changes.flatMap(({ after }) => (after && after.mode !== FILE_MODES.submodule ? after.id : []));
  if (ids.length === 0) return;
  const pack = await store.git.bytes(['pack-objects', '--quiet', '--stdout'], { input: `${ids.join('\n')}\n` });
  await store.repository.git.bytes(['unpack-objects', '-q'], { input: pack });
}

/** The commit made for this intent, if there is one, also when the run died before it could record it. */
export async function findCommit(
  store: TreeStore,
  intent: CommitIntent,
  hasSucceeded = false,
): Promise<string | undefined> {
  const { git } = store.repository;
  const head = await headCommit(store.repository);
  if (head === null || head === intent.parent) return undefined;
  const reflog = await git.attempt([
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--max-count=50',
    '--format=%H %gs',
    'HEAD',
    '--',
  ]);
  const marked = reflog.stdout
    .toString('utf8')
    .split('\n')
    .findLast((row) => row.includes(` ${intent.marker}: `));
  // Reflogs can be switched off; then only a commit of exactly the intended tree is taken for ours.
  const candidate = marked?.split(' ')[0] ?? head;
  const [tree, parent = null] = (await git.line(['rev-parse', `${candidate}^{tree}`, `${candidate}^@`])).split('\n');
  if (parent !== intent.parent) return undefined;
  return hasSucceeded || marked || tree === intent.tree ? candidate : undefined;
}

export async function readIndexEntries(
  repository: Repository,
  paths: readonly string[],
): Promise<CommitIntent['indexEntries']> {
  const rows = await repository.git.fields(['ls-files', '-z', '--stage'], {
    env: { GIT_INDEX_FILE: repository.indexFile },
  });
  const ids = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(' ')[1]]));
  return paths.map((path) => ({ path, id: ids.get(path) ?? null }));
}

/** Brings the user's index up to HEAD for the committed paths, and leaves the rest as staged. */
export async function settleIndex(store: TreeStore, { indexEntries, assumedUnchanged }: CommitIntent): Promise<void> {
  const { repository } = store;
  refuseLockedIndex(repository);
  const git = repository.git.with({ GIT_INDEX_FILE: repository.indexFile });
  const entries = await store.entries(await store.treeOf(await headCommit(repository)));
  // After a crash the user may have staged something new at one of these paths.
  const now = await readIndexEntries(
    repository,
    indexEntries.map(({ path }) => path),
  );
  const paths = now.filter(({ id }, position) => id === indexEntries[position]?.id).map(({ path }) => path);
  await store.editIndex(git, new Map(paths.map((path) => [path, entries.get(path) ?? null])));
  await git.attempt(['update-index', '-q', '--refresh']);
  const marked = assumedUnchanged.filter((path) => entries.has(path));
  if (marked.length > 0)
    await git.bytes(['update-index', '--assume-unchanged', '-z', '--stdin'], { input: nulTerminated(marked) });
}
