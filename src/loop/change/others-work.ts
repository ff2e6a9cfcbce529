import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { contractFromIssue } from '../../contract/from-commits.ts';
import { forkPoint, resolveRef } from '../../git/base.ts';
import { BaseFiles } from '../../git/base-files.ts';
import { readPullRequest } from '../../git/forge.ts';
import { History } from '../../git/history.ts';
import { locatePullRequest, pullRequestName } from '../../git/pull-request.ts';
import { parseRange, resolveRangeEnd } from '../../git/range.ts';
import type { ReviewedCommits } from '../../git/range-edits.ts';
import type { Repository } from '../../git/repository.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { Driver } from '../../journal/driver.ts';
import type { Journal } from '../../journal/journal.ts';
import { createJournal, removeRun } from '../../journal/runs.ts';
import type { Selection } from '../../model/change.ts';
import type { Plan } from '../../model/plan.ts';
import type { StandIns } from '../../model/stand-ins.ts';
import { listSome } from '../../model/text.ts';

export type WorkRequest = { range: string } | { pullRequest: string };

/** What a plan needs to know of commits that may be someone else's. */
export interface OthersWork {
  selection: Pick<Selection, 'range' | 'pullRequest'>;
  given?: Plan['given'];
  standIns: StandIns;
}

/**
 * Plans the review of a range or a pull request. The settings depend on its commits, so the run's folder
 * comes first: it takes what is fetched and the base's scripts, which `resume` needs again.
 */
export async function planForOthersWork(
  repository: Repository,
  request: WorkRequest,
  signal: AbortSignal,
  createPlan: (work: OthersWork) => Promise<Plan>,
): Promise<{ plan: Plan; journal: Journal }> {
  const journal = createJournal(repository.gitDir);
  const { directory } = journal;
  const folders = { texts: join(directory, 'base-texts'), scripts: join(directory, 'base-scripts') };
  try {
    new Driver(directory).take();
    const found =
      'pullRequest' in request ? await findPullRequest(repository, request.pullRequest, directory, signal) : request;
    const store = new TreeStore(repository, directory);
    const history = new History(repository, store.objectEnvironment);
    const { given, ...selection } = { given: undefined, ...found };
    const commits = await resolveCommits(history, selection);
    const standIns = await BaseFiles.open(store, history, commits, folders);
    const plan = await createPlan({ selection, given, standIns });
    rmSync(folders.texts, { recursive: true, force: true });
    const notes = standIns.taken.size > 0 ? [describeTakenFromBase([...standIns.taken], commits)] : [];
    return { plan: { ...plan, notes: [...(plan.notes ?? []), ...notes] }, journal };
  } catch (error) {
    removeRun(repository.gitDir, journal.run);
    throw error;
  }
}

async function findPullRequest(
  repository: Repository,
  reference: string,
  directory: string,
  signal: AbortSignal,
): Promise<Pick<OthersWork, 'given'> & Required<OthersWork['selection']>> {
  const pullRequest = await readPullRequest(repository, reference, signal);
  const { base, head } = await locatePullRequest(repository, pullRequest, directory, signal);
  const { title, body = '' } = pullRequest;
  return {
    range: `${base.commit}..${head}`,
    pullRequest: { name: pullRequestName(pullRequest), baseName: base.name },
    given: title ? { contract: contractFromIssue({ title, body }, undefined), source: 'pull-request' } : undefined,
  };
}

export async function resolveCommits(
  history: History,
  { range = '', pullRequest }: OthersWork['selection'],
): Promise<ReviewedCommits> {
  const ends = parseRange(range);
  const head = await resolveRangeEnd(history, ends);
  const base = { ...(await resolveRef(history, ends.from)), name: pullRequest?.baseName ?? ends.from };
  const fork = (await forkPoint(history, head, base, ends.to)).commit;
  return { base, head, fork, isPullRequest: pullRequest !== undefined };
}

export function describeTakenFromBase(paths: readonly string[], { base }: ReviewedCommits): string {
  return `Commits that ${base.name} lacks change ${listSome(paths)}, which must not steer this review. It went by ${base.name} instead.`;
}
