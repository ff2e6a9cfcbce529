import { type ResumeRequest, resumeRun } from '../../loop/resume.ts';
import type { ResumeOptions } from '../options.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

export async function resume(options: ResumeOptions, run: string | undefined): Promise<void> {
  const { decide: decisions = [], skip = [], maxCalls, yes } = options;
  const request: ResumeRequest = { run, decisions, skip, maxCalls, onStretch: yes ? 'defer' : undefined };
  const result = await withSession(options, ({ repository, host }) => resumeRun(repository, request, host));
  if (result) await printRun(result, options);
}
