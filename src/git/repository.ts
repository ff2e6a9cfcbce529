import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { tailOf } from '../process/run-program.ts';
import { Git } from './run-git.ts';

export interface Repository {
  root: string;
  /** Where lapping was started, relative to the root: empty, or ending in a slash. */
  prefix: string;
  /** This worktree's own git directory. */
  gitDir: string;
  commonDir: string;
  indexFile: string;
  objectsDir: string;
  objectFormat: string;
  /** Plumbing that runs no hook and takes no optional lock. */
  git: Git;
  /** Git as the user would run it, for the commit. */
  porcelain: Git;
}

const PLUMBING_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'core.safecrlf=false',
  'core.ignoreStat=false',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting]);

export async function openRepository(directory: string): Promise<Repository> {
  // Inside a hook these say which repository and index are meant. They are read here and passed to nothing.
  const locating = new Git(directory, {
    ...inheritedEnvironment(['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE']),
    LC_ALL: 'C',
  });
  const { exitCode, stdout, stderr } = await locating.attempt([
    'rev-parse',
    '--path-format=absolute',
    ...['--show-toplevel', '--show-prefix', '--git-dir', '--git-common-dir'],
    ...['--git-path', 'index', '--git-path', 'objects', '--show-object-format'],
  ]);
  const [top, prefix = '', gitDir, commonDir, indexFile, objectsDir, objectFormat] = stdout.toString().split('\n');
  if (exitCode !== 0 || !top || !gitDir || !commonDir || !indexFile || !objectsDir || !objectFormat) {
    throw new LappingError(
      `${directory} is not in a git working tree that lapping can use (${tailOf(stderr, 1) || 'git named none'}).`,
      'Run lapping inside a repository, or point to one with `-C DIR`.',
    );
  }
  const root = realpathSync(top);
  const location = [`--git-dir=${gitDir}`, `--work-tree=${root}`];
  const user = new Git(root, inheritedEnvironment());
  return {
    root,
    prefix,
    gitDir,
    commonDir,
    indexFile,
    objectsDir,
    objectFormat,
    git: user.with({ LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }, [...location, ...PLUMBING_SETTINGS]),
    // Git exports an explicit location to the hooks, where it would capture a test suite's own repositories.
    porcelain: user.with({}, existsSync(join(root, '.git')) ? [] : location),
  };
}

export function headCommit(repository: Repository): Promise<string | null> {
  return repository.git.lineIfAny(['rev-parse', '--quiet', '--verify', 'HEAD^{commit}']);
}

export async function currentBranch(repository: Repository): Promise<string | null> {
  const ref = await repository.git.lineIfAny(['symbolic-ref', '--quiet', 'HEAD']);
  return ref?.replace(/^refs\/heads\//, '') ?? null;
}

export function hooksDirectory(repository: Repository): Promise<string> {
  return repository.porcelain.line(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
}

const OPERATION_MARKERS = [
  ['rebase-merge', 'rebase', 'git rebase --abort'],
  ['rebase-apply/applying', 'git am', 'git am --abort'],
  ['rebase-apply', 'rebase', 'git rebase --abort'],
  ['MERGE_HEAD', 'merge', 'git merge --abort'],
  ['CHERRY_PICK_HEAD', 'cherry-pick', 'git cherry-pick --abort'],
  ['REVERT_HEAD', 'revert', 'git revert --abort'],
  ['sequencer', 'cherry-pick or revert', 'git cherry-pick --quit'],
  ['BISECT_LOG', 'bisect', 'git bisect reset'],
] as const;

export function refuseDuringOperation(repository: Repository): void {
  const found = OPERATION_MARKERS.find(([marker]) => existsSync(join(repository.gitDir, marker)));
  if (!found) return;
  throw new LappingError(
    `A ${found[1]} is under way, and a commit made now would become part of it.`,
    `Finish it, or stop it with \`${found[2]}\`, then run lapping again.`,
  );
}
