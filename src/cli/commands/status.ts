import { openRepository, type Repository } from '../../git/repository.ts';
import { hasStartFailedSince } from '../../journal/failed-start.ts';
import { awaitEnd, findFollowed } from '../../loop/history/follow.ts';
import {
  findEntry,
  findRun,
  isRun,
  isShown,
  latestUndos,
  noRunYet,
  type PastEntry,
} from '../../loop/history/past-runs.ts';
import { hasChangedSince, STOPPED, summaryOf } from '../../loop/history/summaries.ts';
import { LappingError } from '../../model/error.ts';
import type { RunSummary } from '../../model/history.ts';
import { EXIT_CODES, REPORT_VERSION, RUNNING_EXIT_CODE } from '../../model/report.ts';
import { plainLine } from '../../model/text.ts';
import { describeStatus } from '../../report/history.ts';
import { printListing, underHeading } from '../listing.ts';
import type { CommonOptions, StatusOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

export async function status(options: StatusOptions, run: string | undefined): Promise<void> {
  if (options.timeout !== undefined && !options.wait)
    throw new LappingError('--timeout limits a wait, and there is none.', 'Add --wait, or leave --timeout out.');
  const repository = await openRepository(startDirectory(options));
  if (options.wait) return waitForVerdict(repository, options, run);
  const entry = findEntry(repository.gitDir, run, isShown);
  if (entry) return printStatus(repository, entry, summaryOf(entry, latestUndos(repository.gitDir)), options);
  if (run !== undefined) throw noRunYet(repository.gitDir);
  printListing(options.format, { formatVersion: REPORT_VERSION, run: null, verdict: null }, () => [
    'This worktree has no run yet. Start one with `lapping`.',
  ]);
}

async function waitForVerdict(repository: Repository, options: StatusOptions, id: string | undefined): Promise<void> {
  const { gitDir } = repository;
  const followed = findFollowed(gitDir, id);
  const onProgress = (line: string): unknown => process.stderr.write(`${plainLine(line)}\n`);
  const hasEnded = await awaitEnd(followed, { seconds: options.timeout, onProgress });
  const entry = findRun(gitDir, followed.state.run);
  const summary = summaryOf(entry, latestUndos(gitDir));
  if (!hasEnded || summary.state === 'running') {
    // Its verdict may have come in this very moment, and is for the next call to tell.
    const { message, suggestion } = STOPPED.running(summary.run);
    process.exitCode = RUNNING_EXIT_CODE;
    const obstacles = [{ message, suggestion }];
    return printStatus(repository, entry, { ...summary, state: 'running', verdict: 'paused', obstacles }, options);
  }
  if (summary.undoneBy) {
    throw new LappingError(
      `Run ${summary.run} has been undone, so its verdict no longer stands.`,
      'Start a new run with `lapping`.',
    );
  }
  const exitCode = EXIT_CODES[summary.verdict ?? 'error'];
  // After a start that failed, the latest run is an earlier one, and its pass says nothing of the work since.
  const mustBeCurrent = exitCode === 0 && id === undefined;
  if (mustBeCurrent && hasStartFailedSince(gitDir, summary.updatedAt)) throw outdated(summary, 'a start has failed');
  if (mustBeCurrent && (await hasChangedSince(repository, entry)))
    throw outdated(summary, 'the repository has changed');
  process.exitCode = exitCode;
  if (mustBeCurrent) printSummary(summary, false, options);
  else await printStatus(repository, entry, summary, options);
}

function outdated({ run }: RunSummary, event: string): LappingError {
  return new LappingError(
    `No run is going on, and ${event} since the last one, ${run}.`,
    `Start a run for the new work. \`lapping status ${run} --wait\` gives that earlier run's verdict.`,
  );
}

export async function printStatus(
  repository: Repository,
  entry: PastEntry,
  summary: RunSummary,
  options: CommonOptions,
): Promise<void> {
  const isComparable = isRun(entry) && entry.state.frozen !== undefined && summary.state === 'ended';
  printSummary(summary, isComparable ? await hasChangedSince(repository, entry) : null, options);
}

function printSummary(summary: RunSummary, hasChanged: boolean | null, { format }: CommonOptions): void {
  printListing(format, { formatVersion: REPORT_VERSION, ...summary, hasChangedSince: hasChanged }, (paint) =>
    underHeading(describeStatus(summary, hasChanged === true, paint)),
  );
}
