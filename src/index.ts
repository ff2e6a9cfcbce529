import type { BuildOptions, FinishOptions, ResumeOptions, ReviewOptions } from './library/options.ts';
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

// The engine is loaded by the first call, so that importing a schema does not pay for it.

/** Reviews, triages, fixes and commits, as `lapping finish` does away from a terminal. Every verdict resolves. */
export async function finish(options: FinishOptions = {}): Promise<Report> {
  return (await import('./library/calls.ts')).finish(options);
}

/** Reviews and triages, and changes nothing. */
export async function review(options: ReviewOptions = {}): Promise<Report> {
  return (await import('./library/calls.ts')).review(options);
}

/** Has one model build a requirement or a plan, and another review it. */
export async function build(options: BuildOptions): Promise<Report> {
  return (await import('./library/calls.ts')).build(options);
}

/** Goes on with a run that did not pass. */
export async function resume(options: ResumeOptions = {}): Promise<Report> {
  return (await import('./library/calls.ts')).resume(options);
}
