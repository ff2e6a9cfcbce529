import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { findProgram, inheritedEnvironment } from '../process/environment.ts';
import { type ProgramResult, runProgram, tailOf } from '../process/run-program.ts';
import { pushRemoteOf } from './remotes.ts';
import type { Repository } from './repository.ts';
import { NO_PROMPTS } from './run-git.ts';

/** A pre-push hook may run the whole test suite. */
const TIMEOUT_SECONDS = 1800;

// Settings could otherwise send tags and submodules along.
const PUSH = ['push', '--porcelain', '--no-follow-tags', '--recurse-submodules=no'];

export interface PushRequest {
  branch: string;
  commit: string;
  /** The local branch whose settings choose the remote. */
  base: string;
}

/** Pushes one commit to one branch, unforced and subject to the pre-push hook. Returns the remote's name. */
export async function pushBranch(
  repository: Repository,
  { branch, commit, base }: PushRequest,
  signal: AbortSignal,
): Promise<string> {
  const remote = await pushRemoteOf(repository, base);
  if (remote === undefined) {
    throw new LappingError(
      `There is no remote to push ${branch} to: ${base} has none, and none is named origin.`,
      'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
    );
  }
  const result = await runPush(repository, [remote, `${commit}:refs/heads/${branch}`], signal);
  if (result.ending === 'exited' && result.exitCode === 0) return remote;
  throw explainFailure(result, remote, branch);
}

/** It runs with no terminal, where ssh could ask for a passphrase. */
async function runPush({ root, gitDir }: Repository, args: string[], signal: AbortSignal): Promise<ProgramResult> {
  // Git exports an explicit location to the hooks, where it would capture a test suite's own repositories.
  const location = existsSync(join(root, '.git')) ? [] : [`--git-dir=${gitDir}`, `--work-tree=${root}`];
  const logs = mkdtempSync(join(tmpdir(), 'lapping-push-'));
  try {
    return await runProgram({
      command: [findProgram('git') ?? 'git', ...location, ...PUSH, '--', ...args],
      cwd: root,
      env: { ...inheritedEnvironment(), ...NO_PROMPTS },
      timeoutSeconds: TIMEOUT_SECONDS,
      signal,
      logPrefix: join(logs, 'push'),
    });
  } finally {
    rmSync(logs, { recursive: true, force: true });
  }
}

function explainFailure({ ending, stdout, stderr }: ProgramResult, remote: string, branch: string): LappingError {
  if (/^!\t.*\t\[rejected\]/m.test(stdout)) {
    return new LappingError(
      `${branch} on ${remote} has commits that are not here, and lapping never forces a push.`,
      `Look at them with \`git fetch ${remote} ${branch}\`, then merge them, or delete that branch on ${remote}.`,
    );
  }
  // A hook may give its reason on either stream.
  const reason = ending === 'timed-out' ? `no end after ${TIMEOUT_SECONDS} s` : tailOf(`${stdout}${stderr}`, 8, 800);
  return new LappingError(
    `${branch} could not be pushed to ${remote}: ${reason || 'git gave no reason'}`,
    `Try again once \`git push ${remote} ${branch}\` works without a prompt.`,
  );
}
