import { type ResumeRequest, resumeRun } from '../../loop/resume.ts';
import { resumeAfterLimits } from '../../loop/wait.ts';
import { overAllowance } from '../../model/plan.ts';
import { describeDuration, describeTime } from '../../model/quota.ts';
import type { ResumeOptions } from '../options.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

export async function resume(options: ResumeOptions, run: string | undefined): Promise<void> {
  const { decide: decisions = [], skip = [], yes, wait } = options;
  const onStretch = yes ? 'defer' : undefined;
  const request: ResumeRequest = { run, decisions, skip, onStretch, ...overAllowance({}, options) };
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
