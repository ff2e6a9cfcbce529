import { planForOthersWork } from '../../loop/others-work.ts';
import { launchRun } from '../launch-run.ts';
import type { ReviewOptions } from '../options.ts';
import { createReviewPlan } from '../plan.ts';

/** It takes no lock, so it can run beside a writing run. */
export function review(options: ReviewOptions, paths: string[]): Promise<void> {
  return launchRun({ ...options, yes: true }, async (session) => {
    const { pr, range } = options;
    const request = pr !== undefined ? { pullRequest: pr } : range !== undefined ? { range } : undefined;
    if (!request) return { plan: await createReviewPlan(options, paths, session) };
    return planForOthersWork(session.repository, request, session.host.signal, (work) =>
      createReviewPlan(options, paths, session, work),
    );
  });
}
