import { shortName } from './history.ts';
import type { Repository } from './repository.ts';

export interface Holder {
  kind: 'remote' | 'tag' | 'branch' | 'worktree';
  name: string;
}

const KINDS = { remotes: 'remote', tags: 'tag', heads: 'branch' } as const;

/** What else has this commit in its history, apart from the branches in `own`. */
export async function findHolders(repository: Repository, commit: string, own: readonly string[]): Promise<Holder[]> {
  const { git } = repository;
  const holders: Holder[] = [];
  for (const [folder, kind] of Object.entries(KINDS)) {
    const refs = await git.line([
      'for-each-ref',
      '--format=%(refname) %(symref)',
      '--contains',
      commit,
      `refs/${folder}`,
    ]);
    for (const [ref, target] of refs.split('\n').map((row) => row.split(' '))) {
      if (ref && !target && !own.some((branch) => ref === `refs/heads/${branch}`))
        holders.push({ kind, name: shortName(ref).replace(/^refs\/tags\//, '') });
    }
  }
  const listing = (await git.bytes(['worktree', 'list', '--porcelain', '-z'])).toString('utf8');
  for (const [, name = '', head = ''] of listing.matchAll(/worktree ([^\0]*)\0HEAD (\w+)\0detached\0/g)) {
    if (name !== repository.root && (await isAncestor(repository, commit, head)))
      holders.push({ kind: 'worktree', name });
  }
  return holders;
}

/** False also when either commit has been pruned. */
export async function isAncestor({ git }: Repository, ancestor: string, commit: string): Promise<boolean> {
  return (await git.attempt(['merge-base', '--is-ancestor', ancestor, commit])).exitCode === 0;
}

export async function countCommitsAfter({ git }: Repository, commit: string, tip: string): Promise<number> {
  return Number(await git.line(['rev-list', '--count', `${commit}..${tip}`, '--']));
}
