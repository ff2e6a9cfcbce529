import { openRepository } from '../../git/repository.ts';
import { reviewPendingCommit } from '../../loop/patch/review-pending-commit.ts';
import { RULES_STAGE } from '../../model/plan.ts';
import { EXIT_CODES } from '../../model/report.ts';
import { describeCommitCheck, toCommitCheck } from '../../report/commit-check.ts';
import { printListing } from '../listing.ts';
import type { ReviewOptions } from '../options.ts';
import { createReviewPlan } from '../plan.ts';
import { startDirectory } from '../session.ts';

/** A guard and no review: only a finding stops the commit, and what the rules could not read is named. */
export async function preCommit(options: ReviewOptions): Promise<void> {
  const repository = await openRepository(startDirectory(options));
  const rulesAlone = { ...options, stages: [RULES_STAGE], rulesAlone: true };
  const plan = await createReviewPlan(rulesAlone, [], { repository, host: {} });
  const { report, state } = await reviewPendingCommit(repository, plan);
  const check = toCommitCheck(report, state, options.failOn);
  printListing(options.format, check, (paint) => describeCommitCheck(check, paint));
  if (check.stopsCommit) process.exitCode = EXIT_CODES.findings;
}
