import type { z } from 'zod';
import type { Verdict } from './outcome.ts';
import type { reportSchema } from './report-schema.ts';

export const REPORT_VERSION = 1;

export const EXIT_CODES: Record<Verdict, number> = {
  pass: 0,
  empty: 0,
  error: 2,
  findings: 10,
  incomplete: 20,
  paused: 30,
  mutated: 40,
};
export const INTERRUPT_EXIT_CODE = 130;
/** For `--detach`, and a wait that ended before the run did. It is no verdict, and least of all a pass. */
export const RUNNING_EXIT_CODE = 50;

export type Report = z.infer<typeof reportSchema>;
export type StageReport = Report['stages'][number];
export type RoundReport = StageReport['rounds'][number];
export type FindingReport = Report['findings'][number];
export type PanelReport = NonNullable<Report['panel']>;
export type QuestionReport = Report['questions'][number];
export type FollowUp = Report['followUps'][number];
export type SizeReport = NonNullable<Report['size']>;
export type CheckReport = Report['checks'][number];
