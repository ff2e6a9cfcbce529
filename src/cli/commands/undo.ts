import { undoRun } from '../../loop/undo/undo.ts';
import { buildUndoReport, describeUndo } from '../../report/undo.ts';
import { printListing, underHeading } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { withSession } from '../session.ts';

export async function undo(options: CommonOptions, run: string | undefined): Promise<void> {
  const result = await withSession(options, ({ repository, host }) => undoRun(repository, run, host));
  if (!result) return;
  const report = buildUndoReport(result.target, result.undo);
  printListing(options.format, report, () => underHeading(describeUndo(report)));
}
