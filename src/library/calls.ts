import { addBuildOptions, type BuildOptions as BuildFlags } from '../cli/build-options.ts';
import {
  addChangeOptions,
  addFinishOptions,
  addResumeOptions,
  addReviewOptions,
  type ChangeOptions,
  type ResumeOptions as ResumeFlags,
  type ReviewOptions as ReviewFlags,
} from '../cli/options.ts';
import { createPlan } from '../cli/plan.ts';
import { createBuildPlan } from '../cli/plan-build.ts';
import { prepareReview } from '../cli/plan-review.ts';
import { resumeRequest } from '../cli/resume-request.ts';
import { startRun } from '../loop/engine.ts';
import { resumeRun } from '../loop/resume.ts';
import type { Report } from '../model/report.ts';
import type { BuildOptions, FinishOptions, ResumeOptions, ReviewOptions } from './options.ts';
import { readOptions, readPaths } from './read-options.ts';
import { reportOn } from './run.ts';

export function finish(given: FinishOptions): Promise<Report> {
  return reportOn(given, async (session, { paths: chosen, ...options }) => {
    const paths = readPaths(chosen);
    const flags = readOptions<ChangeOptions>((command) => addFinishOptions(addChangeOptions(command)), options, paths);
    return startRun(session.repository, await createPlan('finish', flags, paths, session), session.host);
  });
}

export function review(given: ReviewOptions): Promise<Report> {
  return reportOn(given, async (session, { paths: chosen, ...options }) => {
    const paths = readPaths(chosen);
    const flags = readOptions<ReviewFlags>(addReviewOptions, options, paths);
    const { plan, journal } = await prepareReview(flags, paths, session);
    return startRun(session.repository, plan, session.host, journal);
  });
}

export function build(given: BuildOptions): Promise<Report> {
  return reportOn(given, async (session, { requirement, ...options }) => {
    const words = requirement === undefined ? [] : [requirement];
    const flags = readOptions<BuildFlags>(addBuildOptions, options, words);
    return startRun(session.repository, await createBuildPlan(flags, words, session), session.host);
  });
}

export function resume(given: ResumeOptions): Promise<Report> {
  return reportOn(given, ({ repository, host }, { run, ...options }) =>
    resumeRun(repository, resumeRequest(readOptions<ResumeFlags>(addResumeOptions, options), run), host),
  );
}
