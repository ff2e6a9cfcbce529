import { resumeRun } from '../../loop/resume.ts';
import { resumeAfterLimits } from '../../loop/wait.ts';
import { describeDuration, describeTime } from '../../model/quota.ts';
import type { ResumeOptions } from '../options.ts';
import { printRun } from '../print-run.ts';
import { resumeRequest } from '../resume-request.ts';
import { withSession } from '../session.ts';

export async function resume(options: ResumeOptions, run: string | undefined): Promise<void> {
  const { wait } = options;
  const request = resumeRequest(options, run);
  const result = await withSession(options, ({ repository, host }) =>
    wait ? resumeAfterLimits(repository, request, host, announceWait) : resumeRun(repository, request, host),
  );
  if (!result) return;
  const { halt } = result.state;
  if (wait && halt?.kind === 'limit')
    process.stderr.write(
      `Not waiting: ${halt.resetsAt ? 'the limit should have reset by now' : 'the limit gives no reset time'}.\n`,
    );
  await printRun(result, options);
}

function announceWait(until: number): void {
  process.stderr.write(
    `Waiting until ${describeTime(until)} (${describeDuration(until - Date.now())}) for the limit to reset. Ctrl-C leaves the run paused.\n`,
  );
}
