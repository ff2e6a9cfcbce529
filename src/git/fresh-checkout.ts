import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { errorCode } from '../model/error.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { lstatIfPresent, makePrivateFolder } from '../process/files.ts';
import { fetchMissingBlobs } from './keep-objects.ts';
import type { Repository } from './repository.ts';
import { Git, NO_PROMPTS } from './run-git.ts';
import { copyIndex, quoted, type TreeStore } from './tree-store.ts';

/** What a commit or a comparison needs of the user's settings. Remotes stay out, so that nothing can be pushed. */
const CARRIED_SETTING = '^(user\\.(name|email)|core\\.(autocrlf|eol))$';

/**
 * Makes `directory` a repository of its own for the project's commands, with `tree` on disk and in its index, and
 * HEAD detached at `head`. It only reads the objects of the store and of the user. Not for agents: nothing is withheld.
 */
export async function checkOutFresh(
  store: TreeStore,
  directory: string,
  { head, tree }: { head: string | null; tree: string },
): Promise<void> {
  const root = resolve(directory);
  const gitDir = join(root, '.git');
  await remove(root);
  makePrivateFolder(root);
  const git = new Git(root, { ...inheritedEnvironment(), LC_ALL: 'C', GIT_DEFAULT_REF_FORMAT: 'files' });
  await git.bytes(['init', '--quiet', '--template=', `--object-format=${store.repository.objectFormat}`]);
  await configure(store.repository, git, gitDir);
  await borrowHistory(store, gitDir, head);
  // The checkout has no remote from which to fetch what a comparison with HEAD reads.
  await fetchMissingBlobs(store, await store.treeOf(head));
  await writeFiles(store, root, tree);
}

/** A link is removed, never followed. */
async function remove(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (errorCode(error) !== 'EACCES') throw error;
    // Some tools, such as Go, leave folders that cannot be written.
    unlockFolders(path);
    await rm(path, { recursive: true, force: true });
  }
}

function unlockFolders(path: string): void {
  if (!lstatIfPresent(path)?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) unlockFolders(join(path, entry.name));
}

async function configure(repository: Repository, git: Git, gitDir: string): Promise<void> {
  const rows = (await repository.git.lineIfAny(['config', '-z', '--get-regexp', CARRIED_SETTING])) ?? '';
  const settings = new Map([
    ...[...rows.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = '', value = '']) => [key, value] as const),
    // These outrank the user's global settings, which could name hooks or start a daemon.
    ['core.hooksPath', join(gitDir, 'hooks')],
    ['core.fsmonitor', 'false'],
    ['maintenance.auto', 'false'],
  ]);
  for (const [key, value] of settings) await git.bytes(['config', '--file', join(gitDir, 'config'), '--', key, value]);
  mkdirSync(join(gitDir, 'hooks'), { recursive: true });
}

/** The refs are copies, for `git describe` and for checks that compare with a branch. */
async function borrowHistory(store: TreeStore, gitDir: string, head: string | null): Promise<void> {
  const { repository } = store;
  // Other readers of this file than git know no quotes.
  const lenders = [store.objectsDir, repository.objectsDir].map((path) => (path.includes('\n') ? quoted(path) : path));
  writeFileSync(join(gitDir, 'objects', 'info', 'alternates'), `${lenders.join('\n')}\n`);
  const boundary = store.objectEnvironment.GIT_SHALLOW_FILE ?? join(repository.commonDir, 'shallow');
  if (existsSync(boundary)) copyFileSync(boundary, join(gitDir, 'shallow'));
  // With them, the branch that `git init` chose might have a commit.
  if (head === null) return;
  const listing = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'];
  writeFileSync(join(gitDir, 'packed-refs'), await repository.git.bytes(listing));
  writeFileSync(join(gitDir, 'HEAD'), `${head}\n`);
}

/** Through the user's git directory, where filters such as LFS find their settings, keys and contents. */
function writeFiles(store: TreeStore, root: string, tree: string): Promise<void> {
  return store.withIndex('empty', async (git, draft) => {
    await git
      .with(NO_PROMPTS, ['-C', root, `--work-tree=${root}`, '-c', 'core.symlinks=true', '-c', 'checkout.workers=0'])
      .bytes(['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', tree]);
    copyIndex(draft, join(root, '.git', 'index'));
  });
}
