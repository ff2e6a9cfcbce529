import { openRepository } from '../../git/repository.ts';
import { findEntry, isRun, isShown, latestUndos, noRunYet, requireRun } from '../../loop/history/past-runs.ts';
import { reportOf } from '../../loop/history/summaries.ts';
import { buildUndoReport, describeUndo } from '../../report/undo.ts';
import { isPlain } from '../formats.ts';
import { printListing, underHeading } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { writeReport } from '../output.ts';
import { startDirectory } from '../session.ts';

export async function show(options: CommonOptions, run: string | undefined): Promise<void> {
  const { gitDir } = await openRepository(startDirectory(options));
  const entry = findEntry(gitDir, run, isShown);
  if (!entry) throw noRunYet(gitDir);
  if (!isRun(entry) && isPlain(options.format)) {
    const report = buildUndoReport(entry.undo.intent.target, entry.undo);
    return printListing(options.format, report, () => underHeading(describeUndo(report)));
  }
  const past = requireRun(entry);
  await writeReport(reportOf(past, latestUndos(gitDir)), options.format, { directory: options.C, state: past.state });
}
