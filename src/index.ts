import {
  type BuildOptions,
  copyOptions,
  type FinishOptions,
  type ResumeOptions,
  type ReviewOptions,
  type RunOptions,
} from './library/options.ts';
import type { Report } from './model/report.ts';

export { type Settings, settingsSchema } from './config/settings.ts';
export type { BuildOptions, FinishOptions, ResumeOptions, ReviewOptions, RunOptions } from './library/options.ts';
export { type Contract, contractSchema } from './model/contract.ts';
export { type EventOf, eventSchema, type RunEvent } from './model/event.ts';
export type { Severity } from './model/finding.ts';
export type { Verdict } from './model/outcome.ts';
export { type Receipt, receiptSchema } from './model/receipt.ts';
export { EXIT_CODES, type FindingReport, type QuestionReport, type Report, type StageReport } from './model/report.ts';
export { reportSchema } from './model/report-schema.ts';
export { sameIssue } from './triage/same-issue.ts';

/** Reviews, triages, fixes and commits, as `lapping finish` does away from a terminal. Every verdict resolves. */
export function finish(options: FinishOptions = {}): Promise<Report> {
  return call(options, (calls) => calls.finish);
}

/** Reviews and triages, and changes nothing. */
export function review(options: ReviewOptions = {}): Promise<Report> {
  return call(options, (calls) => calls.review);
}

/** Has one model build a requirement or a plan, and another review it. */
export function build(options: BuildOptions): Promise<Report> {
  return call(options, (calls) => calls.build);
}

/** Goes on with a run that did not pass. */
export function resume(options: ResumeOptions = {}): Promise<Report> {
  return call(options, (calls) => calls.resume);
}

/** The engine is loaded by the first call, so that importing a schema does not pay for it. */
async function call<Options extends RunOptions>(
  options: Options,
  choose: (calls: typeof import('./library/calls.ts')) => (options: Options) => Promise<Report>,
): Promise<Report> {
  const given = copyOptions(options);
  return choose(await import('./library/calls.ts'))(given);
}
