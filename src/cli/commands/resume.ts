import { resumeRun } from '../../loop/resume.ts';
import { resumeAfterLimits } from '../../loop/wait.ts';
import { describeDuration, describeTime } from '../../model/quota.ts';
import type { ResumeOptions } from '../options.ts';
import { printRun } from '../print-run.ts';
import { resumeRequest } from '../resume-request.ts';
import { type Session, withSession } from '../session.ts';

export async function resume(options: ResumeOptions, run: string | undefined): Promise<void> {
  const { wait } = options;
  const request = resumeRequest(options, run);
  const result = await withSession(options, (session) => {
    const { repository, host } = session;
    if (!wait) return resumeRun(repository, request, host);
    return resumeAfterLimits(repository, request, host, (until, id) => announceWait(until, id, session));
  });
  if (!result) return;
  const { halt } = result.state;
  if (wait && halt?.kind === 'limit')
    process.stderr.write(
      `Not waiting: ${halt.resetsAt ? 'the limit should have reset by now' : 'the limit gives no reset time'}.\n`,
    );
  await printRun(result, options);
}

function announceWait(until: number, run: string, { detached }: Session): void {
  const waiting = `Waiting until ${describeTime(until)} (${describeDuration(until - Date.now())}) for the limit to reset.`;
  if (detached) detached.sleepsFor(run, `${waiting} \`lapping stop\` leaves the run paused.`);
  else process.stderr.write(`${waiting} Ctrl-C leaves the run paused.\n`);
}
