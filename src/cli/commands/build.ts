import type { BuildOptions } from '../build-options.ts';
import { launchRun } from '../launch-run.ts';
import { createBuildPlan } from '../plan-build.ts';

export function build(options: BuildOptions, words: string[]): Promise<void> {
  return launchRun(options, async (session) => ({ plan: await createBuildPlan(options, words, session) }));
}
