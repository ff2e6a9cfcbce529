import { resolve } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { openRepository, type Repository } from '../git/repository.ts';
import { awaitEnd, findFollowed, interruptRun } from '../loop/history/follow.ts';
import { findRun, hadWork, isShown, isWriting, latestUndos, type PastRun } from '../loop/history/past-runs.ts';
import { hasChangedSince, reportOf } from '../loop/history/summaries.ts';
import { refuseInsideAgent } from '../loop/nesting.ts';
import { LappingError } from '../model/error.ts';
import { plainLine } from '../model/text.ts';
import { isFolder } from '../process/files.ts';
import { reportResult, runningResult } from './results.ts';
import { type Start, startDetached } from './start.ts';
import type { Action } from './tools.ts';

export interface Call {
  /** Where the server was started. */
  directory: string;
  worktree?: string;
  /** The client's name. */
  caller: string;
  waitSeconds: number;
  signal: AbortSignal;
  onProgress(line: string): void;
}

export async function callTool(action: Action, call: Call): Promise<CallToolResult> {
  const began = performance.now();
  const repository = await openWorktree(call);
  const { gitDir } = repository;
  refuseInsideAgent(gitDir);
  const isOwnRun = 'start' in action;
  const followed = findFollowed(
    gitDir,
    isOwnRun ? await startDetached(repository, namingRun(gitDir, action.start), call.caller) : action.run,
  );
  const { run } = followed.state;
  if (!isOwnRun && action.stops) interruptRun(followed);

  let progress: string | undefined;
  const hasEnded = await awaitEnd(followed, {
    seconds: call.waitSeconds - (performance.now() - began) / 1000,
    signal: call.signal,
    onProgress(line) {
      progress = plainLine(line);
      call.onProgress(progress);
    },
  });
  if (!hasEnded && isOwnRun && isCancelled(call.signal)) interruptRun(followed);

  const entry = findRun(gitDir, run);
  const report = reportOf(entry, latestUndos(gitDir));
  if (!hasEnded || report.state === 'running') return runningResult(run, progress);
  const mayBeStale = !isOwnRun && report.verdict === 'pass';
  return reportResult({
    ...report,
    hasChangedSince: mayBeStale ? await hasChangedSince(repository, entry) : undefined,
  });
}

/**
 * The command's default prefers a run that writes, however old. A caller that has just read a review means that one,
 * and its decision on F1 must not have another run commit.
 */
function namingRun(gitDir: string, start: Start): Start {
  if (start.command !== 'resume' || start.operands?.length) return start;
  const canGoOn = (past: PastRun): boolean =>
    start.flags.decide !== undefined || isWriting(past) || past.state.verdict !== 'pass';
  const { state } = findRun(gitDir, undefined, (past) => isShown(past) && hadWork(past) && canGoOn(past));
  return { ...start, operands: [state.run] };
}

/** The signal also fires when the client has left or its own time-out has passed, and a run is meant to outlast both. */
function isCancelled({ aborted, reason }: AbortSignal): boolean {
  if (!aborted) return false;
  if (typeof reason === 'string') return !/time(d |-| )?out/i.test(reason);
  // What a cancellation that gives no reason leaves there. A closed connection leaves the SDK's own error.
  return reason instanceof DOMException;
}

/** The user chose the repository by starting the server in it, so an argument reaches no other. */
async function openWorktree({ directory, worktree }: Call): Promise<Repository> {
  const own = await openRepository(directory);
  if (worktree === undefined) return own;
  const folder = resolve(own.root, worktree);
  const other = isFolder(folder) ? await openRepository(folder) : undefined;
  if (other?.commonDir === own.commonDir) return other;
  throw new LappingError(
    `${folder} is not a worktree of ${own.root}, which this server serves.`,
    'Name one that `git worktree list` shows, or leave worktree out.',
  );
}
