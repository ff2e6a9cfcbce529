import { startRun } from '../../loop/engine.ts';
import type { ReviewOptions } from '../options.ts';
import { createReviewPlan } from '../plan.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

/** It takes no lock, so it can run beside a writing run. */
export async function review(options: ReviewOptions, paths: string[]): Promise<void> {
  const result = await withSession({ ...options, yes: true }, async (session) =>
    startRun(session.repository, await createReviewPlan(options, paths, session), session.host),
  );
  if (result) await printRun(result, options);
}
