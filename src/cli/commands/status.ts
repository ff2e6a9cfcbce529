import { openRepository } from '../../git/repository.ts';
import { findEntry, isRun, isShown, latestUndos } from '../../loop/past-runs.ts';
import { hasChangedSince, summaryOf } from '../../loop/summaries.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { describeStatus } from '../../report/history.ts';
import { printListing, underHeading } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

export async function status(options: CommonOptions): Promise<void> {
  const repository = await openRepository(startDirectory(options));
  const entry = findEntry(repository.gitDir, undefined, isShown);
  if (!entry) {
    return printListing(options.format, { formatVersion: REPORT_VERSION, run: null, verdict: null }, () => [
      'This worktree has no run yet. Start one with `lapping`.',
    ]);
  }
  const summary = summaryOf(entry, latestUndos(repository.gitDir));
  const isComparable = isRun(entry) && entry.state.frozen !== undefined && summary.state === 'ended';
  const hasChanged = isComparable ? await hasChangedSince(repository, entry) : null;
  printListing(options.format, { formatVersion: REPORT_VERSION, ...summary, hasChangedSince: hasChanged }, (paint) =>
    underHeading(describeStatus(summary, hasChanged === true, paint)),
  );
}
