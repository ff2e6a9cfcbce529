import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { isObjectId } from './object-id.ts';
import { Git } from './run-git.ts';
import { findWhereabouts } from './whereabouts.ts';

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
  /** Started by a hook of a `git commit`, which may be waiting for the exit code. */
  isInCommitHook: boolean;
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

// Messages are written in UTF-8, and git would label them with the user's encoding without converting them.
const PORCELAIN_SETTINGS = ['-c', 'i18n.commitEncoding=UTF-8'];

export async function openRepository(directory: string): Promise<Repository> {
  const { top, ...whereabouts } = await findWhereabouts(directory);
  const root = realpathSync(top);
  const location = [`--git-dir=${whereabouts.gitDir}`, `--work-tree=${root}`];
  const user = new Git(root, inheritedEnvironment());
  return {
    root,
    ...whereabouts,
    isInCommitHook: ['GIT_INDEX_FILE', 'GIT_AUTHOR_DATE'].every((name) => name in process.env),
    git: user.with({ LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' }, [...location, ...PLUMBING_SETTINGS]),
    // Git exports an explicit location to the hooks, where it would capture a test suite's own repositories.
    porcelain: user.with({}, [...(existsSync(join(root, '.git')) ? [] : location), ...PORCELAIN_SETTINGS]),
  };
}

export function headCommit(repository: Repository): Promise<string | null> {
  return repository.git.resolve('HEAD^{commit}');
}

export async function currentBranch(repository: Repository): Promise<string | null> {
  const ref = await repository.git.lineIfAny(['symbolic-ref', '--quiet', 'HEAD']);
  return ref?.replace(/^refs\/heads\//, '') ?? null;
}

export function hooksDirectory(repository: Repository): Promise<string> {
  return repository.porcelain.line(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
}

export interface Bearings {
  head: string | null;
  branch: string | null;
  hooksDirectory: string;
}

/** The three answers above, from one git process where that leaves no doubt. */
export async function readBearings(repository: Repository): Promise<Bearings> {
  const { exitCode, stdout } = await repository.porcelain.attempt([
    ...['rev-parse', '--path-format=absolute', '--git-dir', '--git-path', 'hooks'],
    ...['HEAD^{commit}', '--symbolic-full-name', 'HEAD'],
  ]);
  const [gitDir, hooks = '', head = '', ref, ...rest] = stdout.toString('utf8').split('\n');
  if (exitCode === 0 && gitDir === repository.gitDir && isObjectId(head) && ref && rest.length === 1)
    return { head, branch: ref === 'HEAD' ? null : ref.replace(/^refs\/heads\//, ''), hooksDirectory: hooks };
  // There is no commit yet, a tag is called HEAD, or a folder's name holds a newline.
  const answers = await Promise.all([headCommit(repository), currentBranch(repository), hooksDirectory(repository)]);
  return { head: answers[0], branch: answers[1], hooksDirectory: answers[2] };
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

export function findOperation({ gitDir }: Repository): (typeof OPERATION_MARKERS)[number] | undefined {
  return OPERATION_MARKERS.find(([marker]) => existsSync(join(gitDir, marker)));
}

export function refuseDuringOperation(repository: Repository): void {
  const found = findOperation(repository);
  if (!found) return;
  throw new LappingError(
    `A ${found[1]} is under way, and a commit made now would become part of it.`,
    `Finish it, or stop it with \`${found[2]}\`, then run lapping again.`,
  );
}
