// The action's own clone. It has the base branch checked out, so no file of the pull request is there to be run or read.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ActionError, folders } from './runner.mjs';

/** How far the history is deepened, step by step. The last is git's own number for all of it. */
const DEPTHS = [32, 512, 2 ** 31 - 1];
const RECEIPTS_REF = 'refs/notes/lapping';

function attempt(args, env = {}) {
  return spawnSync('git', ['-c', 'core.hooksPath=/dev/null', ...args], {
    cwd: folders.baseCheckout,
    env: { ...process.env, GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_SMUDGE: '1', ...env },
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
}

function git(...args) {
  const { status, stdout, stderr, error } = attempt(args);
  if (status === 0) return stdout.trim();
  throw new ActionError(
    `git ${args[0]} failed: ${error?.message ?? stderr.trim()}`,
    "Check the runner's git and disk.",
  );
}

export function basicCredentials(token) {
  return Buffer.from(`x-access-token:${token}`).toString('base64');
}

/** The token goes in a variable of this one process, so it is in no file that an agent could read later. */
function fetchFromGitHub(token, args, refspecs) {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
  return attempt(['fetch', '--quiet', '--no-tags', ...args, '--', `${server}/${repository}`, ...refspecs], {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `http.${server}/.extraheader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${basicCredentials(token)}`,
  });
}

export function checkOutBase({ base, baseBranch, baseAtEvent, head }, token) {
  mkdirSync(folders.baseCheckout, { recursive: true });
  git('init', '--quiet', '--template=');
  const ref = `refs/remotes/${base}`;
  fetchToForkPoint(token, `refs/heads/${baseBranch}`, ref, head);
  // As when the job is run again after the merge, which must not read as "no change".
  if (attempt(['merge-base', '--is-ancestor', head, ref]).status === 0) fetchToForkPoint(token, baseAtEvent, ref, head);
  git('checkout', '--quiet', '--detach', ref);
  // upload-sarif takes its commit from the HEAD of a checkout, whatever its `sha` says. It needs no files there.
  git('worktree', 'add', '--quiet', '--no-checkout', '--detach', folders.headCheckout, head);
}

function fetchToForkPoint(token, source, ref, head) {
  for (const depth of DEPTHS) {
    const { status, stderr } = fetchFromGitHub(token, [`--depth=${depth}`], [`+${source}:${ref}`, head]);
    if (status !== 0) {
      throw new ActionError(
        `The pull request could not be fetched (${stderr.trim()}).`,
        'Check that the job has the permission `contents: read`, and run it again.',
      );
    }
    if (isWholeBetween(ref, head)) return;
  }
}

/** Past the end of a shallow history, git may find an older fork point than the true one, and not say so. */
function isWholeBetween(first, second) {
  const file = join(folders.baseCheckout, '.git', 'shallow');
  const boundary = new Set(existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);
  const apart = git('rev-list', `${first}...${second}`, '--').split('\n');
  return !apart.some((commit) => boundary.has(commit));
}

/** False when the repository has none, or they cannot be had. */
export function fetchReceipts(token) {
  return fetchFromGitHub(token, [], [`+${RECEIPTS_REF}:${RECEIPTS_REF}`]).status === 0;
}

export function isChangedBy({ base, head }, path) {
  return attempt(['diff', '--quiet', `${base}...${head}`, '--', path]).status === 1;
}
