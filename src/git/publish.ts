import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { abbreviate } from '../model/short-ids.ts';
import { failureReason, type GhResult, REQUIRED_TIMEOUT_MS, runGh, setupFailure } from './forge.ts';
import { ownerAmongForks, pushRemoteOf } from './remotes.ts';
import type { Repository } from './repository.ts';

const BY_HAND = 'open and merge the pull request yourself';
const PULL_REQUEST_ADDRESS = /^https?:\/\/\S+\/pull\/\d+$/m;

const openSchema = z.array(
  z.object({
    url: z.string().regex(PULL_REQUEST_ADDRESS),
    isCrossRepository: z.boolean().optional(),
    headRepositoryOwner: z.object({ login: z.string().optional() }).nullish(),
  }),
);
const standingSchema = z.object({ state: z.string(), headRefOid: z.string() });

export interface PullRequestDraft {
  branch: string;
  base: string;
  title: string;
  bodyFile: string;
}

/** The address of the open pull request for a pushed branch, which is made if there is none. */
export async function openPullRequest(
  repository: Repository,
  { branch, base, title, bodyFile }: PullRequestDraft,
  signal: AbortSignal,
): Promise<string> {
  const owner = await ownerAmongForks(repository, await pushRemoteOf(repository, base));
  const list = ['pr', 'list', `--head=${branch}`, '--state=open'];
  const listed = await ask(repository, list, 'url,isCrossRepository,headRepositoryOwner', openSchema, signal);
  // Anyone's fork can have a branch of the same name, and what is returned here may get merged.
  const open = listed.find(({ isCrossRepository, headRepositoryOwner }) =>
    owner ? headRepositoryOwner?.login?.toLowerCase() === owner : !isCrossRepository,
  );
  if (open) return open.url;

  // With --head, gh neither pushes nor forks.
  const head = owner ? `${owner}:${branch}` : branch;
  const flags = [`--head=${head}`, `--base=${base}`, `--title=${title}`, `--body-file=${bodyFile}`];
  const result = await run(repository, ['pr', 'create', ...flags], signal);
  // The list can lag behind a pull request that was made a moment ago.
  const answer = /already exists/.test(result.stderr) ? result.stderr : result.stdout;
  const [url] = PULL_REQUEST_ADDRESS.exec(answer) ?? [];
  if (url) return url;
  throw new LappingError(
    `gh could not open a pull request for ${branch}: ${result.exitCode === 0 ? 'it printed no address' : failureReason(result)}`,
    `Check that both ${branch} and ${base} have been pushed, or open it with \`gh pr create --head ${head} --base ${base}\`.`,
  );
}

/** Merges with a merge commit, if the head is still `commit` and the repository's own rules allow it. */
export async function mergePullRequest(
  repository: Repository,
  { url, commit }: { url: string; commit: string },
  signal: AbortSignal,
): Promise<void> {
  const look = (): Promise<z.infer<typeof standingSchema>> =>
    ask(repository, ['pr', 'view', url], 'state,headRefOid', standingSchema, signal);
  const { state, headRefOid } = await look();
  if (state === 'MERGED') return;
  if (state !== 'OPEN')
    throw new LappingError(`${url} was closed without being merged.`, `Reopen it with \`gh pr reopen ${url}\`.`);
  if (headRefOid !== commit) {
    throw new LappingError(
      `${url} is at ${abbreviate(headRefOid)}, not at the reviewed commit ${abbreviate(commit)}.`,
      'Review what was pushed to it, then merge it yourself.',
    );
  }
  const result = await run(repository, ['pr', 'merge', url, '--merge', `--match-head-commit=${commit}`], signal);
  // gh exits 0 for a pull request that it has only queued, and may lose the answer to a merge that was made.
  if ((await look()).state === 'MERGED') return;
  if (result.exitCode === 0) {
    throw new LappingError(
      `${url} is not merged yet: it waits in a merge queue, or for its checks.`,
      'Try again once GitHub has merged it.',
    );
  }
  throw new LappingError(
    `gh could not merge ${url}: ${failureReason(result)}`,
    `See what it lacks with \`gh pr view ${url}\`, then try again or merge it yourself.`,
  );
}

async function run(repository: Repository, args: string[], signal: AbortSignal): Promise<GhResult> {
  signal.throwIfAborted();
  const result = await runGh(repository, args, REQUIRED_TIMEOUT_MS, signal);
  if (!result) {
    throw new LappingError(
      'A pull request needs the GitHub CLI, and `gh` is not on PATH.',
      `Install it from https://cli.github.com, or ${BY_HAND}.`,
    );
  }
  if (result.exitCode === 0) return result;
  signal.throwIfAborted();
  const failure = setupFailure(result, BY_HAND);
  if (failure) throw failure;
  return result;
}

async function ask<Shape>(
  repository: Repository,
  args: string[],
  fields: string,
  schema: z.ZodType<Shape>,
  signal: AbortSignal,
): Promise<Shape> {
  const question = [...args, '--json', fields];
  const result = await run(repository, question, signal);
  const answer = result.exitCode === 0 ? parseJson(result.stdout, schema) : undefined;
  if (answer) return answer;
  throw new LappingError(
    `gh could not look up the pull request: ${result.exitCode === 0 ? 'its answer is not the JSON that was asked for' : failureReason(result)}`,
    `Try again once \`gh ${question.join(' ')}\` works.`,
  );
}
