import { openRepository } from '../../git/repository.ts';
import { listJournals } from '../../journal/runs.ts';
import { latestUndos } from '../../loop/history/past-runs.ts';
import { summaryOfJournal } from '../../loop/history/summaries.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { describeLog } from '../../report/history.ts';
import { printListing } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

export async function log(options: CommonOptions): Promise<void> {
  const { gitDir } = await openRepository(startDirectory(options));
  const undos = latestUndos(gitDir);
  const runs = listJournals(gitDir).flatMap((journal) => summaryOfJournal(journal, undos) ?? []);
  printListing(options.format, { formatVersion: REPORT_VERSION, runs }, (paint) =>
    runs.length > 0 ? describeLog(runs, paint) : ['This worktree has no run yet. Start one with `lapping`.'],
  );
}
