import { isMerge, type ListedCommit } from '../model/receipt.ts';
import { sha256 } from '../model/text.ts';
import { isObjectId } from './object-id.ts';
import type { Repository } from './repository.ts';
import type { Git } from './run-git.ts';
import { emptyTreeOf } from './tree-store.ts';

type Source = Pick<Repository, 'git' | 'objectFormat'>;

/** The commits that these arguments of `git rev-list` choose, oldest first. */
export async function listCommits(source: Source, revisions: readonly string[]): Promise<ListedCommit[]> {
  const output = await source.git.line([
    ...['rev-list', '--topo-order', '--reverse', '--boundary', '--no-commit-header', '--encoding=UTF-8'],
    ...['--format=%m %H %T %at %P%x00%s%x00%B%x00', ...revisions, '--'],
  ]);
  const rows = [...output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)].map(([, header = '', subject = '', body]) => {
    const [mark, id = '', tree = '', time, ...parents] = header.trim().split(' ');
    const message = sha256(body ?? '').slice(0, 16);
    return { isBoundary: mark === '-', id, tree, parents, subject, message, authoredAt: Number(time) || 0 };
  });
  const trees = new Map(rows.map(({ id, tree }) => [id, tree]));
  const commits = rows.flatMap(({ isBoundary, ...commit }) => (isBoundary ? [] : commit));
  const merges = commits.flatMap(({ id, parents }) => (parents.length === 2 ? id : []));
  const clean = await findCleanMerges(source, merges);
  return commits.map((commit) => {
    const parentTree = trees.get(commit.parents[0] ?? '') ?? emptyTreeOf(source);
    const isEmpty = !isMerge(commit) && commit.tree === parentTree;
    return { ...commit, parentTree, addsNothing: isEmpty ? 'empty' : clean.has(commit.id) ? 'clean-merge' : undefined };
  });
}

/** Those that git makes by itself, with no conflict and no edit. It cannot tell for a merge of more than two parents. */
async function findCleanMerges({ git }: Source, merges: readonly string[]): Promise<Set<string>> {
  if (merges.length === 0) return new Set();
  const { exitCode, stdout } = await git.attempt(
    [
      ...['log', '--no-walk=unsorted', '--stdin', '--remerge-diff', '--format=%H', '--no-notes', '--no-show-signature'],
      ...['-U0', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none', '--submodule=short'],
    ],
    // Newest first: git forgets the parents of a commit that it has shown, and would then miss a merge base behind it.
    { input: `${merges.toReversed().join('\n')}\n` },
  );
  // Git needs to write to try a merge. Where it cannot, none is known to be clean.
  if (exitCode !== 0) return new Set();
  const all = new Set(merges);
  const lines = stdout.toString('latin1').split('\n').filter(Boolean);
  return new Set(lines.filter((line, index) => all.has(line) && all.has(lines[index + 1] ?? line)));
}

/** The latest commit that all of these hold. */
export function commonAncestor({ git }: Source, commits: readonly string[]): Promise<string | null> {
  return git.lineIfAny(['merge-base', '--octopus', ...commits]);
}

export async function treesOfCommits(git: Git, commits: readonly string[]): Promise<string[]> {
  const input = `${commits.join('\n')}\n`;
  const rows = await git.line(['rev-list', '--no-walk', '--format=%T', '--stdin'], { input });
  return rows.split('\n').filter(isObjectId);
}

/** The oldest commit of base..head that touches one of the paths. Undefined also when git cannot tell. */
export async function firstCommitTouching(
  git: Git,
  base: string | null,
  head: string,
  paths: readonly string[],
): Promise<string | undefined> {
  const range = [head, ...(base === null ? [] : [`^${base}`])];
  const env = { GIT_LITERAL_PATHSPECS: '1' };
  const { exitCode, stdout } = await git.attempt(['rev-list', '--topo-order', ...range, '--', ...paths], { env });
  return (exitCode === 0 && stdout.toString('utf8').trim().split('\n').at(-1)) || undefined;
}
