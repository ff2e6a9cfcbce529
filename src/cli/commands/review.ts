import { startRun } from '../../loop/engine.ts';
import { planForOthersWork } from '../../loop/others-work.ts';
import type { ReviewOptions } from '../options.ts';
import { createReviewPlan } from '../plan.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

/** It takes no lock, so it can run beside a writing run. */
export async function review(options: ReviewOptions, paths: string[]): Promise<void> {
  const result = await withSession({ ...options, yes: true }, async (session) => {
    const { repository, host } = session;
    const { pr, range } = options;
    const request = pr !== undefined ? { pullRequest: pr } : range !== undefined ? { range } : undefined;
    if (!request) return startRun(repository, await createReviewPlan(options, paths, session), host);
    const { plan, journal } = await planForOthersWork(repository, request, host.signal, (work) =>
      createReviewPlan(options, paths, session, work),
    );
    return startRun(repository, plan, host, journal);
  });
  if (result) await printRun(result, options);
}
