import { openRepository } from '../../git/repository.ts';
import { findRun, hadWork, isShown } from '../../loop/history/past-runs.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import { buildReport } from '../../report/build-report.ts';
import { renderFollowUps } from '../../report/markdown.ts';
import type { CommonOptions } from '../options.ts';
import { printJson } from '../output.ts';
import { startDirectory } from '../session.ts';

export async function followUps(options: CommonOptions, run: string | undefined): Promise<void> {
  const repository = await openRepository(startDirectory(options));
  const report = buildReport(findRun(repository.gitDir, run, (past) => isShown(past) && hadWork(past)).state);
  const markdown = renderFollowUps(report);
  if (options.format === 'json')
    printJson({ formatVersion: REPORT_VERSION, run: report.run, followUps: report.followUps, markdown });
  else if (markdown) process.stdout.write(markdown);
  else process.stderr.write(`Run ${report.run} left no follow-ups.\n`);
}
