import { chmodSync, copyFileSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FILE_MODES, type IndexEdit, type IndexEntry } from '../model/change.ts';
import { LappingError } from '../model/error.ts';
import {
  claimName,
  lstatIfPresent,
  makePrivateFolder,
  readBytesIfPresent,
  writePrivateFile,
} from '../process/files.ts';
import { rowsFor } from './index-listing.ts';
import type { Repository } from './repository.ts';
import { type Git, nulTerminated } from './run-git.ts';
import type { TreeStore } from './tree-store.ts';

const ATTEMPTS = 5;
const RETRY_MS = 100;
const MAX_PATHSPECS = 100;

export class IndexLocked extends LappingError {}

export function refuseLockedIndex(repository: Repository): void {
  const lock = `${repository.indexFile}.lock`;
  if (!lstatIfPresent(lock)) return;
  throw new IndexLocked(
    `The index is locked by ${lock}.`,
    'Wait for the git command that holds it, or delete that file if none is running.',
  );
}

/**
 * Every entry, or `only` some. A path with an unresolved conflict has the mode `unmerged`, and so equals nothing that
 * lapping recorded.
 */
export async function readIndex(
  store: TreeStore,
  file = store.repository.indexFile,
  only?: readonly string[],
): Promise<Map<string, IndexEntry>> {
  const git = store.repository.git.with({ GIT_INDEX_FILE: file }, ['--literal-pathspecs']);
  // Git holds each pathspec against each entry, and on macOS respells accents in its arguments.
  const pathspecs = only && only.length <= MAX_PATHSPECS && only.every((path) => /^[ -~]+$/.test(path)) ? only : [];
  const withContent = ['--cached', '--ita-invisible-in-index', '--ignore-submodules=none', '--name-only', '-z'];
  const [rows, staged] = await Promise.all([
    git.fields(['ls-files', '-z', '--stage', '-v', '--', ...pathspecs]),
    git.fields(['diff-index', ...withContent, store.emptyTree, '--', ...pathspecs]).then((paths) => new Set(paths)),
  ]);
  return new Map(
    rowsFor(rows, only).map(({ path, tag, mode, id, stage }) => {
      const marks = {
        isIntentToAdd: !staged.has(path) || undefined,
        isAssumedUnchanged: tag === tag.toLowerCase() || undefined,
        isSkipped: tag.toUpperCase() === 'S' || undefined,
      };
      return [path, { mode: stage === '0' ? mode : 'unmerged', id, ...marks }];
    }),
  );
}

export function isSameContent(first: IndexEntry | null | undefined, second: IndexEntry | null | undefined): boolean {
  return first?.id === second?.id && first?.mode === second?.mode && !first?.isIntentToAdd === !second?.isIntentToAdd;
}

/**
 * Makes these edits in one step, passing over paths where the user has staged something else since.
 * The new index is built aside and put in place under git's own lock, so a kill leaves the old one or the new.
 */
export async function editUserIndex(store: TreeStore, edits: readonly IndexEdit[], scratch: string): Promise<void> {
  if (edits.length === 0) return;
  const { repository } = store;
  const { indexFile } = repository;
  const [next, lock] = [join(scratch, 'next-index'), `${indexFile}.lock`];
  // A lock that holds our own draft is one that a killed run left.
  const draft = readBytesIfPresent(next);
  if (draft && readBytesIfPresent(lock)?.equals(draft)) rmSync(lock);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    for (const file of [next, `${next}.lock`]) rmSync(file, { force: true });
    const stats = lstatIfPresent(indexFile);
    if (stats) {
      copyFileSync(indexFile, next);
      // Git rereads files that are as new as the index. A later time would hide an edit from the same second.
      utimesSync(next, stats.atime, Math.floor(stats.mtimeMs / 1000));
    }
    const before = readBytesIfPresent(next);
    const now = await readIndex(
      store,
      next,
      edits.map(({ path }) => path),
    );
    const due = edits.filter((edit) => isSameContent(now.get(edit.path), edit.before));
    if (due.length > 0) await editDraft(store, repository.git.with({ GIT_INDEX_FILE: next }), due, scratch);
    if (due.length === 0 || install(next, indexFile, before, stats?.mode)) return rmSync(next, { force: true });
    // Editors take the lock for a moment whenever a file changes.
    await sleep(RETRY_MS * attempt);
  }
  rmSync(next, { force: true });
  refuseLockedIndex(repository);
  throw new IndexLocked('Another program keeps writing the index.', 'Wait for it to end.');
}

function install(next: string, indexFile: string, expected: Buffer | undefined, mode: number | undefined): boolean {
  const lock = `${indexFile}.lock`;
  if (mode !== undefined) chmodSync(next, mode);
  if (!claimName(next, lock)) return false;
  const found = readBytesIfPresent(indexFile);
  const isUnchanged = found && expected ? found.equals(expected) : found === expected;
  if (isUnchanged) renameSync(lock, indexFile);
  else rmSync(lock);
  return isUnchanged;
}

async function editDraft(store: TreeStore, git: Git, edits: readonly IndexEdit[], scratch: string): Promise<void> {
  await store.editIndex(git, new Map(edits.map(({ path, after }) => [path, after?.isIntentToAdd ? null : after])));
  await addIntents(git, edits, join(scratch, 'intents'));
  await git.attempt(['update-index', '-q', '--refresh']);
  for (const [option, mark] of [
    ['--assume-unchanged', 'isAssumedUnchanged'],
    ['--skip-worktree', 'isSkipped'],
  ] as const) {
    const paths = edits.flatMap(({ path, after }) => (after?.[mark] ? path : []));
    if (paths.length > 0) await git.bytes(['update-index', option, '-z', '--stdin'], { input: nulTerminated(paths) });
  }
}

/** Only `git add` sets this mark, and only for a file that exists, so it is shown a tree of stand-ins. */
async function addIntents(git: Git, edits: readonly IndexEdit[], folder: string): Promise<void> {
  const intents = edits.filter(({ after }) => after?.isIntentToAdd);
  if (intents.length === 0) return;
  rmSync(folder, { recursive: true, force: true });
  for (const { path, after } of intents) {
    makePrivateFolder(dirname(join(folder, path)));
    if (after?.mode === FILE_MODES.symlink) symlinkSync('stand-in', join(folder, path));
    else writePrivateFile(join(folder, path), '', after?.mode === FILE_MODES.executable ? 0o700 : 0o600);
  }
  const paths = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  await git
    .with({}, ['-C', folder, `--work-tree=${folder}`, '--literal-pathspecs'])
    .bytes(['add', '--intent-to-add', '--force', '--sparse', ...paths], {
      input: nulTerminated(intents.map(({ path }) => path)),
    });
  rmSync(folder, { recursive: true, force: true });
}
