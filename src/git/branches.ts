import { dirname, join } from 'node:path';
import { listIfPresent, readTextIfPresent } from '../process/files.ts';
import type { Repository } from './repository.ts';

const REBASED_BRANCH_FILES = ['rebase-merge/head-name', 'rebase-apply/head-name'];

/** The commit of each local branch, by name. */
export async function branchTips({ git }: Repository): Promise<Map<string, string>> {
  const rows = await git.line(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads']);
  return new Map([...rows.matchAll(/^([^ \n]+) (\w+)$/gm)].map(([, name = '', commit = '']) => [name, commit]));
}

/** Local and remote branches, and tags, as a user would type them. */
export async function refNames({ git }: Repository): Promise<string[]> {
  const names = await git.line([
    'for-each-ref',
    '--format=%(refname:short)',
    'refs/heads',
    'refs/remotes',
    'refs/tags',
  ]);
  return names.split('\n').filter(Boolean);
}

/** Git keeps branches as files, so that none can be named like the folder of another. */
export function isBranchFolder(folder: string, branch: string): boolean {
  return branch.startsWith(`${folder}/`);
}

/** The branches that other worktrees have checked out or are rebasing, each with that worktree's path. */
export async function branchesInUseElsewhere(repository: Repository): Promise<Map<string, string>> {
  const { git, root, gitDir, commonDir } = repository;
  const records = (await git.bytes(['worktree', 'list', '--porcelain', '-z'])).toString('utf8').split('\0\0');
  const worktrees = records.map((record) => ({
    path: /^worktree ([^\0]*)/.exec(record)?.[1] ?? '',
    branch: /\0branch refs\/heads\/([^\0]*)/.exec(record)?.[1],
  }));
  const inUse = new Map<string, string>();
  // The main worktree comes first, and a submodule's is listed under another path than its own.
  for (const { path, branch } of worktrees.slice(gitDir === commonDir ? 1 : 0))
    if (branch && path !== root) inUse.set(branch, path);

  const linked = listIfPresent(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name));
  for (const folder of [commonDir, ...linked].filter((each) => each !== gitDir)) {
    const ref = REBASED_BRANCH_FILES.map((file) => readTextIfPresent(join(folder, file))).find(Boolean);
    if (!ref) continue;
    const dotGit = readTextIfPresent(join(folder, 'gitdir'))?.trimEnd() ?? folder;
    inUse.set(ref.trimEnd().replace(/^refs\/heads\//, ''), dirname(dotGit));
  }
  return inUse;
}

/** Changes no file and no index entry. */
export async function pointHeadAt({ git }: Repository, branch: string, reason: string): Promise<void> {
  await git.bytes(['symbolic-ref', '-m', reason, 'HEAD', `refs/heads/${branch}`]);
}
