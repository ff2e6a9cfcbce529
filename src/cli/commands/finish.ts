import { launchRun } from '../launch-run.ts';
import type { ChangeOptions } from '../options.ts';
import { createPlan } from '../plan.ts';

export function finish(options: ChangeOptions, paths: string[]): Promise<void> {
  return launchRun(options, async (session) => ({ plan: await createPlan('finish', options, paths, session) }));
}
