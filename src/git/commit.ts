import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FILE_MODES, type IndexEdit, type IndexEntry } from '../model/change.ts';
import type { CommitIntent } from '../model/commit.ts';
import { isOutOfSpace, LappingError } from '../model/error.ts';
import { readTextIfPresent, writePrivateFile } from '../process/files.ts';
import { isAncestorProcess, processesMentioning } from '../process/process-table.ts';
import { tailOf } from '../process/run-program.ts';
import { guardFiles, writeGuardedHooks } from './hook-guard.ts';
import { objectsOf, publishObjects } from './keep-objects.ts';
import { applying, parseRawDiff, reverting, type TreeEdits } from './path-changes.ts';
import { headCommit } from './repository.ts';
import { type Git, gitFailure } from './run-git.ts';
import { listHooks } from './snapshot.ts';
import type { TreeStore } from './tree-store.ts';

const ORPHAN_POLL_MS = 100;

/** Git, or one of the user's hooks, would not make the commit. */
export class CommitRefused extends LappingError {
  constructor(
    message: string,
    suggestion: string,
    readonly output?: string,
    /** All that the hooks printed, when it was the pre-commit hook that said no. */
    readonly preCommitOutput?: string,
  ) {
    super(message, suggestion);
  }
}

/** Commits exactly `intent.tree` through the user's own `git commit`, so that hooks and signing apply. */
export async function makeCommit(store: TreeStore, intent: CommitIntent, scratch: string): Promise<string> {
  const { repository } = store;
  const parentTree = await store.treeOf(intent.parent);
  const changes = await store.changes(parentTree, intent.tree);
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
  const [userHooks, quotedPaths] = await Promise.all([
    listHooks(repository),
    store.git.line(quoted),
    // Only now, and only what the commit needs.
    publishObjects(store, objectsOf(changes.map(({ after }) => after))),
  ]);
  const hooks = hooksFolder(scratch);
  rmSync(hooks, { recursive: true, force: true });
  const messageFile = join(scratch, 'commit-message');
  writePrivateFile(messageFile, intent.message);
  writeGuardedHooks(hooks, userHooks, { ...intent, quotedPaths });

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
      ['-c', `core.hooksPath=${hooks}`, 'commit', '--quiet', '--cleanup=whitespace', `--file=${messageFile}`],
      { env: { GIT_INDEX_FILE: indexFile, GIT_REFLOG_ACTION: intent.marker } },
    );
  });
  const hookOutput = readTextIfPresent(guardFiles(hooks).output) ?? '';
  const commit = await findCommit(store, intent, result.exitCode === 0);
  if (commit) return (await findAmended(store, intent, commit)) ?? commit;
  if (isOutOfSpace(result.stderr)) throw gitFailure('commit', result.stderr);
  throw new CommitRefused(
    'git refused the commit. The change and its fixes are in the working tree.',
    'Mend what git or the hook reports, then run `lapping resume`.',
    tailOf(`${hookOutput}${result.stdout.toString('utf8')}\n${result.stderr}`, 30, 4000),
    readTextIfPresent(guardFiles(hooks).rejected) === undefined ? undefined : hookOutput,
  );
}

/** HEAD, if it stands where our commit should: a post-commit hook may have amended that. */
async function findAmended(
  { repository }: TreeStore,
  intent: CommitIntent,
  commit: string,
): Promise<string | undefined> {
  const head = await headCommit(repository);
  if (head === commit) return undefined;
  const parents = head && (await repository.git.line(['rev-parse', `${head}^@`]));
  return head && parents === (intent.parent ?? '') ? head : undefined;
}

function hooksFolder(scratch: string): string {
  return join(scratch, 'hooks');
}

/** A hook of the last commit was started and did not come to its own end. */
export function wasHookKilled(scratch: string): boolean {
  return readTextIfPresent(guardFiles(hooksFolder(scratch)).running) !== undefined;
}

/** Once the outcome of a commit is journalled. The hooks' output is not masked, so it must not stay. */
export function clearCommitFiles(scratch: string): void {
  for (const path of [hooksFolder(scratch), join(scratch, 'commit-message')])
    rmSync(path, { recursive: true, force: true });
}

/** The `git commit` of a killed run goes on by itself. Ending it could cost what a hook has set aside, so it is waited for. */
export async function awaitOrphanedCommit(
  scratch: string,
  signal: AbortSignal,
  onWait: (pid: number) => void,
): Promise<void> {
  for (let polls = 0; ; polls++) {
    const [git] = processesMentioning(hooksFolder(scratch));
    if (!git) return;
    if (isAncestorProcess(git.pid)) {
      throw new LappingError(
        'lapping was started by a hook of a commit that lapping is making.',
        'Let that commit end. In a hook, use `lapping review`, which writes nothing.',
      );
    }
    if (polls === 0) onWait(git.pid);
    await sleep(ORPHAN_POLL_MS, undefined, { signal });
  }
}

async function differenceFromIndex(git: Git, tree: string): Promise<TreeEdits> {
  const fields = await git.fields(['diff-index', '--cached', '-z', '--no-renames', '--ignore-submodules=none', tree]);
  return reverting(parseRawDiff(fields));
}

/** The commit made for this intent, if there is one, also when the run died before it could record it. */
export async function findCommit(
  store: TreeStore,
  intent: CommitIntent,
  hasSucceeded = false,
): Promise<string | undefined> {
  const { git } = store.repository;
  const [head, reflog] = await Promise.all([
    headCommit(store.repository),
    git.attempt(['log', '--walk-reflogs', '--no-show-signature', '--max-count=50', '--format=%H %gs', 'HEAD', '--']),
  ]);
  if (head === null || head === intent.parent) return undefined;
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

/**
 * What a commit of the tree `committed` does to the user's index: its paths are brought up to `tree`, and the rest
 * stays as staged. A hook that amends the commit can add paths.
 */
export async function indexEditsOf(
  store: TreeStore,
  intent: CommitIntent,
  committed: string,
  tree = committed,
): Promise<IndexEdit[]> {
  const entries = await store.entries(tree);
  const intended = new Set(intent.indexEntries.map(({ path }) => path));
  const added = (await store.changes(intent.tree, committed)).flatMap(
    ({ path, before }): CommitIntent['indexEntries'] => (intended.has(path) ? [] : [{ path, id: null, ...before }]),
  );
  return [...intent.indexEntries, ...added].map(({ path, id, mode, ...marks }) => {
    const entry = entries.get(path);
    // Without its mark, a file outside a sparse cone looks deleted, and a local edit joins the next commit.
    const lasting = { isAssumedUnchanged: marks.isAssumedUnchanged, isSkipped: marks.isSkipped };
    const before: IndexEntry | null =
      id === null ? null : { ...marks, id, mode: mode ?? entry?.mode ?? FILE_MODES.file };
    return { path, before, after: entry ? { ...entry, ...lasting } : null };
  });
}
