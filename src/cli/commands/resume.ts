import { withLock } from '../../journal/lock.ts';
import { resumeRun } from '../../loop/resume.ts';
import { buildReport } from '../../report/build-report.ts';
import type { ResumeOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { withSession } from '../session.ts';

export async function resume(options: ResumeOptions, run: string | undefined): Promise<void> {
  const request = { run, decisions: options.decide ?? [], skip: options.skip ?? [], maxCalls: options.maxCalls };
  const result = await withSession(options, ({ repository, host }) =>
    withLock(repository.gitDir, () => resumeRun(repository, request, host)),
  );
  if (result) printReport(buildReport(result.state, result.workDirectory), options.format);
}
