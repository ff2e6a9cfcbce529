import type { ResumeRequest } from '../loop/resume.ts';
import { overAllowance } from '../model/plan.ts';
import type { ResumeOptions } from './options.ts';

export function resumeRequest(options: ResumeOptions, run: string | undefined): ResumeRequest {
  const { decide: decisions = [], skip = [], yes } = options;
  return { run, decisions, skip, onStretch: yes ? 'defer' : undefined, ...overAllowance({}, options) };
}
