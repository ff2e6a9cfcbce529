import { LappingError } from '../model/error.ts';
import { pullRequestBase } from './forge.ts';
import { type BranchRef, type CommitInfo, type History, shortName } from './history.ts';
import { parseRange } from './range.ts';
import type { Repository } from './repository.ts';

export interface Base {
  commit: string | null;
  name: string;
}

/** The base could not be worked out, and the user can name one. */
export class BaseLookupError extends LappingError {
  constructor(message: string, remedy = 'Say what to review against, such as `lapping --base HEAD~1`.') {
    super(message, remedy);
  }
}

export interface Position {
  repository: Repository;
  history: History;
  head: string;
  branch: string | null;
}

/** Where HEAD forked from a ref that the user named. */
export async function baseFromRef({ history, head }: Position, ref: string): Promise<Base> {
  return forkPoint(history, head, await resolveRef(history, ref));
}

export async function baseFromRange({ history, head }: Position, range: string): Promise<Base> {
  const { from, to } = parseRange(range);
  if ((await history.resolve(to)) !== head) {
    throw new LappingError(
      `The range ends at "${to}", which is not HEAD, and fixes can only be committed on top of HEAD.`,
      `Check out "${to}" first, or end the range at HEAD.`,
    );
  }
  return forkPoint(history, head, await resolveRef(history, from), to);
}

export interface NamedCommit extends Base {
  commit: string;
}

export async function resolveRef(history: History, ref: string): Promise<NamedCommit> {
  const commit = await history.resolve(ref);
  if (commit) return { commit, name: ref };
  throw new LappingError(
    `The ref "${ref}" does not name a commit in this repository.`,
    'Check its spelling, or fetch it first. `git branch --all` lists the branches.',
  );
}

export async function forkPoint(
  history: History,
  head: string,
  from: NamedCommit,
  headName = 'HEAD',
): Promise<NamedCommit> {
  const commit = await history.mergeBase(from.commit, head);
  if (commit) return { commit, name: from.name };
  if (await history.isShallow()) {
    throw new BaseLookupError(
      `This shallow clone does not hold the commit where ${headName} left ${from.name}.`,
      'Run `git fetch --unshallow`, or name a commit that it holds with `--base REF`.',
    );
  }
  throw new BaseLookupError(`${headName} and ${from.name} have no commit in common.`);
}

export interface FoundBase extends Base {
  isDefaultBranch: boolean;
}

/** The upstream on the default branch; the fork point on any other. */
export async function findBase(position: Position): Promise<FoundBase> {
  const refs = await position.history.branches();
  const defaultBranch = findDefaultBranch(refs);
  // A detached HEAD at a branch's tip stands for that branch.
  const isHere = (ref: BranchRef): boolean =>
    position.branch === null ? ref.commit === position.head && !ref.target : ref.branch === position.branch;
  const local = refs.filter((ref) => ref.ref.startsWith('refs/heads/') && isHere(ref));
  const own = local.find((ref) => ref.branch === defaultBranch) ?? local[0];
  if (defaultBranch === undefined) {
    if (own?.upstream && refs.every((ref) => ref.branch === own.branch)) return loneBranchBase(position, refs, own);
    throw new BaseLookupError('No default branch was found: there is no origin/HEAD, main or master.');
  }
  if (own?.branch === defaultBranch) return upstreamBase(position, refs, own);

  const hasRemote = refs.some((ref) => ref.ref.startsWith('refs/remotes/'));
  const requested = hasRemote && position.branch !== null ? await pullRequestBase(position.repository) : undefined;
  const requestedRefs = refs.filter((ref) => ref.branch === requested);
  if (requestedRefs.length > 0) return { ...(await nearestFork(position, requestedRefs)), isDefaultBranch: false };

  const fork = await nearestFork(
    position,
    refs.filter((ref) => ref.branch === defaultBranch),
  );
  // The branch's own pushed state is no parent, whatever it is called on the remote.
  const ownNames = new Set(refs.filter(isHere).map((ref) => ref.branch));
  const others = refs.filter(
    (ref) => !ownNames.has(ref.branch) && !(ref.ref === own?.upstream && ref.ref.startsWith('refs/remotes/')),
  );
  return { ...((await stackedOn(position, others, fork)) ?? fork), isDefaultBranch: false };
}

/** The only branch of a whole clone is the default one. That of a CI checkout is not, and would seem to hold nothing new. */
async function loneBranchBase(position: Position, refs: BranchRef[], own: BranchRef): Promise<FoundBase> {
  const { history } = position;
  const isShallow = await history.isShallow();
  if (!isShallow && (await history.fetchesEveryBranch())) return upstreamBase(position, refs, own);
  throw new BaseLookupError(
    `This ${isShallow ? 'shallow ' : ''}clone holds only the branch ${own.name}, so it cannot tell where that branch began.`,
    `Fetch the default branch, as in \`git fetch ${isShallow ? '--unshallow ' : ''}origin main:main\`, or name a commit with \`--base REF\`.`,
  );
}

function findDefaultBranch(refs: BranchRef[]): string | undefined {
  const remoteHeads = refs.filter((ref) => ref.branch === 'HEAD' && ref.target);
  const remoteHead = remoteHeads.find((ref) => ref.name === 'origin/HEAD') ?? remoteHeads[0];
  return (
    refs.find((ref) => ref.ref === remoteHead?.target)?.branch ??
    ['main', 'master'].find((name) => refs.some((ref) => ref.branch === name))
  );
}

async function upstreamBase({ history, head }: Position, refs: BranchRef[], own: BranchRef): Promise<FoundBase> {
  const twins = refs.filter((ref) => ref !== own && ref.branch === own.branch);
  const upstream = own.upstream
    ? refs.find((ref) => ref.ref === own.upstream)
    : (twins.find((ref) => ref.name.startsWith('origin/')) ?? twins[0]);
  if (upstream) return { ...(await forkPoint(history, head, upstream)), isDefaultBranch: true };
  throw new BaseLookupError(
    own.upstream
      ? `The upstream of ${own.name}, ${shortName(own.upstream)}, is gone.`
      : `${own.name} is the default branch and has no upstream to compare with.`,
  );
}

/** A local branch and its remote twin can each be the stale one, so the later fork point wins. */
async function nearestFork({ history, head }: Position, candidates: BranchRef[]): Promise<Base> {
  let nearest: Base | undefined;
  let failure: unknown;
  for (const candidate of candidates) {
    try {
      const fork = await forkPoint(history, head, candidate);
      const isLater =
        !nearest?.commit ||
        (fork.commit !== nearest.commit && (await history.isAncestor(nearest.commit, fork.commit ?? '')));
      if (isLater) nearest = fork;
    } catch (error) {
      failure ??= error;
    }
  }
  if (!nearest) throw failure;
  return nearest;
}

/** The nearest other branch whose tip lies between the fork point and HEAD. */
async function stackedOn({ history, head }: Position, refs: BranchRef[], fork: Base): Promise<Base | undefined> {
  const others = refs.filter((ref) => !ref.target && ref.commit !== head);
  const tips = new Map(others.reverse().map((ref) => [ref.commit, ref]));
  const parent = firstParents(await history.commits(fork.commit, head)).find((commit) => tips.has(commit.id));
  // Once the default branch is merged in later, the parent's tip would bring its commits into the range.
  if (!parent || !(await history.isAncestor(fork.commit ?? parent.id, parent.id))) return undefined;
  return { commit: parent.id, name: tips.get(parent.id)?.name ?? parent.id };
}

function firstParents(commits: CommitInfo[]): CommitInfo[] {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const chain: CommitInfo[] = [];
  for (let commit = commits[0]; commit; commit = byId.get(commit.parents[0] ?? '')) chain.push(commit);
  return chain;
}

/** Moves a base forward over the commits that earlier runs passed, as long as they leave no gap. */
export async function skipPassed({ history, head }: Position, base: Base, passed: ReadonlySet<string>): Promise<Base> {
  if (passed.size === 0) return base;
  const commits = await history.commits(base.commit, head);
  const unpassed = new Set<string>();
  for (const commit of commits.toReversed()) {
    if (!passed.has(commit.id) || commit.parents.some((parent) => unpassed.has(parent))) unpassed.add(commit.id);
  }
  const newest = firstParents(commits).find((commit) => !unpassed.has(commit.id));
  if (!newest || !(await history.isAncestor(base.commit ?? newest.id, newest.id))) return base;
  return { commit: newest.id, name: 'the last commit that a run passed' };
}
