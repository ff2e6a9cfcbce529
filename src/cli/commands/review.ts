import { launchRun } from '../launch-run.ts';
import type { ReviewOptions } from '../options.ts';
import { prepareReview } from '../plan-review.ts';

/** It takes no lock, so it can run beside a writing run. */
export function review(options: ReviewOptions, paths: string[]): Promise<void> {
  return launchRun({ ...options, yes: true }, (session) => prepareReview(options, paths, session));
}
