import { openRepository } from '../../git/repository.ts';
import { findEntry, isRun, isShown, latestUndos, noRunYet, requireRun } from '../../loop/past-runs.ts';
import { reportOf } from '../../loop/summaries.ts';
import { renderMarkdown } from '../../report/markdown.ts';
import { renderText } from '../../report/text.ts';
import { buildUndoReport, describeUndo } from '../../report/undo.ts';
import { printListing, underHeading } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { paintFor, printJson } from '../output.ts';
import { startDirectory } from '../session.ts';

export async function show(options: CommonOptions, run: string | undefined): Promise<void> {
  const { gitDir } = await openRepository(startDirectory(options));
  const entry = findEntry(gitDir, run, isShown);
  if (!entry) throw noRunYet();
  if (!isRun(entry)) {
    const report = buildUndoReport(entry.undo.intent.target, entry.undo);
    return printListing(options.format, report, () => underHeading(describeUndo(report)));
  }
  const report = reportOf(requireRun(entry), latestUndos(gitDir));
  if (options.format === 'json') printJson(report);
  else if (options.format === 'markdown') process.stdout.write(renderMarkdown(report));
  else process.stdout.write(renderText(report, paintFor(process.stdout)));
}
