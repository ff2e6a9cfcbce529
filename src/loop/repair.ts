import type { Repository } from '../git/repository.ts';
import { recentRuns } from './past-runs.ts';
import { Halted, type Host, Run } from './run.ts';
import { finishCommitStep } from './steps/commit.ts';
import { finishLandingStep } from './steps/land.ts';

const RUNS_TO_SEARCH = 20;

/** Completes what a killed run had begun. A new run would take a half-landed fix, or a stale index, for the user's own change. */
export async function repairLastRun(repository: Repository, host: Host): Promise<void> {
  for (const { journal, state } of recentRuns(repository.gitDir, RUNS_TO_SEARCH)) {
    if (state.plan.preset !== 'finish') continue;
    if (!state.landing && !state.commitIntent) return;
    const run = new Run(repository, journal, state, host);
    try {
      await (state.landing ? finishLandingStep(run) : finishCommitStep(run));
    } catch (error) {
      // The user has edited since, so the landing was taken back whole.
      if (!(error instanceof Halted)) throw error;
    }
    return;
  }
}
