import { LappingError } from '../model/error.ts';
import { abbreviate } from '../model/short-ids.ts';
import { forkPoint, type NamedCommit } from './base.ts';
import { Fetcher } from './fetch.ts';
import type { PullRequest } from './forge.ts';
import type { ReviewedCommits } from './range-edits.ts';
import { parseRemoteAddress, remotesFor } from './remotes.ts';
import type { Repository } from './repository.ts';

const CHECK_REMOTE =
  'Check that a remote of this clone is the repository of the pull request (`git remote -v`), and that `git fetch` reaches it without a prompt.';

function repositoryAddress({ url }: PullRequest): string | undefined {
  return url?.replace(/\/pull\/\d+$/, '');
}

/** It stands where a branch's name would, and no branch can have it. A fork has pull requests of the same numbers. */
export function pullRequestName(pullRequest: PullRequest): string {
  return `pull request ${parseRemoteAddress(repositoryAddress(pullRequest) ?? '')?.path ?? ''}#${pullRequest.number}`;
}

/** Finds a pull request's commits, and fetches those that the clone lacks into the store in `directory`. */
export async function locatePullRequest(
  repository: Repository,
  pullRequest: PullRequest,
  directory: string,
  signal: AbortSignal,
): Promise<ReviewedCommits> {
  const remotes = await remotesFor(repository, repositoryAddress(pullRequest));
  const fetcher = await Fetcher.open(repository, directory, remotes, signal);
  const { number, headRefOid, state } = pullRequest;
  const name = pullRequestName(pullRequest);
  const notFetched = (what: string): LappingError =>
    new LappingError(
      `${what} of ${name} could not be fetched (${fetcher.failure ?? (remotes.length > 0 ? 'no remote has it' : 'this clone has no remote')}).`,
      CHECK_REMOTE,
    );

  const head = await fetcher.obtain(`refs/pull/${number}/head`, headRefOid);
  if (!head) throw notFetched('The last commit');
  const branch = await obtainBase(fetcher, pullRequest, remotes);
  if (!branch) throw notFetched('The base');
  const against = async (base: NamedCommit): Promise<ReviewedCommits> => {
    if (!(await fetcher.reachForkPoint(base.commit, head))) throw notFetched('The history');
    return { base, head, fork: (await forkPoint(fetcher.history, head, base, name)).commit };
  };

  const found = await against(branch);
  if (found.fork !== head) return found;
  // The base holds all of it by now, which must not read as "no change".
  const before = await commitBeforeMerge(fetcher, branch.commit, head);
  if (before) return against({ ...branch, commit: before });
  if (state === 'OPEN') return found;
  throw new LappingError(
    `${branch.name} holds the commits of ${name} with no merge commit, so it is unclear where they begin.`,
    `Upgrade gh, which then names the base, or review them with \`--range FIRST~..${abbreviate(head)}\`.`,
  );
}

/** The base as the pull request records it. An old gh does not tell, and then it is the branch as it is now. */
async function obtainBase(
  fetcher: Fetcher,
  { baseRefName, baseRefOid }: PullRequest,
  [remote]: readonly string[],
): Promise<NamedCommit | undefined> {
  const commit = await fetcher.obtain(baseRefName ? `refs/heads/${baseRefName}` : 'HEAD', baseRefOid);
  if (commit) return { commit, name: baseRefName ?? abbreviate(commit) };
  if (baseRefOid !== undefined) return undefined;
  const lastSeen = `refs/${remote === undefined ? 'heads' : `remotes/${remote}`}/${baseRefName}`;
  const known = (await fetcher.history.branches()).find(({ ref }) => ref === lastSeen);
  return known && { commit: known.commit, name: known.name };
}

/** The first parent of the merge that brought `head` into the line of `tip`. */
async function commitBeforeMerge({ store }: Fetcher, tip: string, head: string): Promise<string | undefined> {
  const list = async (...flags: string[]): Promise<string[]> =>
    (await store.git.line(['rev-list', ...flags, tip, `^${head}`, '--'])).split('\n');
  const [line, descendants] = await Promise.all([list('--first-parent', '--parents'), list('--ancestry-path')]);
  const holders = new Set(descendants);
  const [, parent] = line.map((row) => row.split(' ')).findLast(([commit = '']) => holders.has(commit)) ?? [];
  return parent === head ? undefined : parent;
}
