import { execa } from 'execa';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { findProgram, inheritedEnvironment } from '../process/environment.ts';
import { awaitSharedInterrupt } from '../process/interrupts.ts';
import { tailOf } from '../process/run-program.ts';
import type { Repository } from './repository.ts';

const TIMEOUT_MS = 5000;
export const REQUIRED_TIMEOUT_MS = 60_000;
const GH_SIGNED_OUT = 4;

export interface GhResult {
  exitCode?: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** Undefined when `gh` is not installed. */
export async function runGh(
  repository: Repository,
  args: string[],
  timeout: number,
  cancelSignal?: AbortSignal,
): Promise<GhResult | undefined> {
  const program = findProgram('gh');
  if (!program) return undefined;
  // Each of these makes gh colour its JSON.
  const { GH_FORCE_TTY: _, CLICOLOR_FORCE: __, ...env } = inheritedEnvironment();
  const result = await execa(program, args, {
    cwd: repository.root,
    env: { ...env, GH_PROMPT_DISABLED: '1', NO_COLOR: '1' },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout,
    cancelSignal,
  });
  if (!result.timedOut) await awaitSharedInterrupt(result);
  return result;
}

/** Here `gh` is optional: when it is missing, signed out or offline, the run goes on without its answer. */
async function askGitHub<Shape>(
  repository: Repository,
  args: string[],
  schema: z.ZodType<Shape>,
): Promise<Shape | undefined> {
  const result = await runGh(repository, args, TIMEOUT_MS);
  return result?.exitCode === 0 ? parseJson(result.stdout, schema) : undefined;
}

export async function pullRequestBase(repository: Repository): Promise<string | undefined> {
  const schema = z.object({ baseRefName: z.string(), state: z.literal('OPEN').optional() });
  return (await askGitHub(repository, ['pr', 'view', '--json', 'baseRefName,state'], schema))?.baseRefName;
}

export interface Issue {
  title: string;
  body: string;
}

export function readIssue(repository: Repository, number: string): Promise<Issue | undefined> {
  const schema = z.object({ title: z.string(), body: z.string() });
  return askGitHub(repository, ['issue', 'view', number, '--json', 'title,body'], schema);
}

/** gh prints an empty string or null for what it does not know. */
function ifKnown(schema: z.ZodString): z.ZodType<string | undefined> {
  return z.preprocess((value) => value || undefined, schema.optional());
}

const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

const pullRequestSchema = z.object({
  title: ifKnown(z.string()),
  body: ifKnown(z.string()),
  url: ifKnown(z.string()),
  state: ifKnown(z.string()),
  // It goes into a refspec, where a colon or a star has a meaning.
  baseRefName: ifKnown(z.string().regex(/^[^ :*?[\\^~\p{Cc}]+$/u)),
  baseRefOid: ifKnown(commitId),
  headRefOid: ifKnown(commitId),
});
export type PullRequest = Partial<z.infer<typeof pullRequestSchema>> & { number: number };

/** `reference` is a number or a pull request's address, and ends in the number either way. */
export async function readPullRequest(
  repository: Repository,
  reference: string,
  signal: AbortSignal,
  fields = Object.keys(pullRequestSchema.shape),
): Promise<PullRequest> {
  const number = Number(/\d+$/.exec(reference)?.[0]);
  const args = ['pr', 'view', reference, '--json', ['number', ...fields].join(',')];
  const result = await runGh(repository, args, REQUIRED_TIMEOUT_MS, signal);
  if (!result) {
    throw new LappingError(
      '--pr needs the GitHub CLI, and `gh` is not on PATH.',
      `Install it from https://cli.github.com, or run \`git fetch origin pull/${number}/head\` and review \`--range BASE..FETCH_HEAD\`.`,
    );
  }
  // Older versions lack `baseRefOid`, and refuse the whole question for it.
  const unknown = /Unknown JSON field: "?(\w+)/i.exec(result.stderr)?.[1] ?? '';
  if (fields.includes(unknown))
    return readPullRequest(
      repository,
      reference,
      signal,
      fields.filter((field) => field !== unknown),
    );
  if (result.exitCode !== 0) throw explainFailure(result, number);
  const answer = parseJson(result.stdout, pullRequestSchema);
  if (answer && (answer.baseRefName ?? answer.baseRefOid)) return { ...answer, number };
  throw new LappingError(
    `gh's answer about pull request #${number} is not JSON that names its base and commits.`,
    `See what \`gh pr view ${number} --json baseRefName,headRefOid\` prints, and upgrade gh if that fails.`,
  );
}

export function failureReason({ stderr, timedOut }: GhResult): string {
  return timedOut ? `no answer within ${REQUIRED_TIMEOUT_MS / 1000} s` : tailOf(stderr) || 'it gave no reason';
}

/** What keeps gh from doing anything at all here. `withoutGitHub` is the way on in a clone from another forge. */
export function setupFailure(result: GhResult, withoutGitHub: string): LappingError | undefined {
  // Of a remote on another forge gh also says to sign in, which would not help.
  if (/none of the git remotes|no git remotes/i.test(result.stderr)) {
    return new LappingError(
      `gh finds no GitHub repository among this clone's remotes (${failureReason(result)}).`,
      `Add one with \`git remote add\`, or ${withoutGitHub}.`,
    );
  }
  if (result.exitCode === GH_SIGNED_OUT || /gh auth login|HTTP 401/.test(result.stderr))
    return new LappingError('gh is not signed in to GitHub.', 'Run `gh auth login`, or set GH_TOKEN.');
  return undefined;
}

function explainFailure(result: GhResult, number: number): LappingError {
  if (/Could not resolve to a PullRequest|no pull requests? found/i.test(result.stderr)) {
    return new LappingError(
      `The repository has no pull request #${number}.`,
      'Check the number with `gh pr list --state all`. In a fork, `gh repo set-default` chooses the repository.',
    );
  }
  return (
    setupFailure(result, 'fetch the branch and review it with `--range A..B`') ??
    new LappingError(
      `gh could not read pull request #${number}: ${failureReason(result)}`,
      `Try again once \`gh pr view ${number}\` works.`,
    )
  );
}
