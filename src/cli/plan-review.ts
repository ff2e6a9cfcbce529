import type { Journal } from '../journal/journal.ts';
import { planForOthersWork } from '../loop/change/others-work.ts';
import type { Plan } from '../model/plan.ts';
import type { ReviewOptions } from './options.ts';
import { createReviewPlan } from './plan.ts';
import type { Session } from './session.ts';

/** A range or a pull request comes with the journal that holds what was fetched for it. */
export async function prepareReview(
  options: ReviewOptions,
  paths: string[],
  session: Session,
): Promise<{ plan: Plan; journal?: Journal }> {
  const { pr, range } = options;
  const request = pr !== undefined ? { pullRequest: pr } : range !== undefined ? { range } : undefined;
  if (!request) return { plan: await createReviewPlan(options, paths, session) };
  return planForOthersWork(session.repository, request, session.host.signal, (work) =>
    createReviewPlan(options, paths, session, work),
  );
}
