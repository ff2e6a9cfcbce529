import type { Repository } from '../git/repository.ts';
import { recentRuns } from './past-runs.ts';
import { Halted, type Host, Run } from './run.ts';
import { finishCommitStep } from './steps/commit.ts';
import { finishLandingStep, landStep } from './steps/land.ts';

const RUNS_TO_SEARCH = 20;

/** Completes what a killed run had begun. A new run would take a half-landed fix, or a stale index, for the user's own change. */
export async function repairLastRun(repository: Repository, host: Host): Promise<void> {
  for (const { journal, state } of recentRuns(repository.gitDir, RUNS_TO_SEARCH)) {
    if (state.plan.preset !== 'finish') continue;
    const isOutOfTree = [...(state.trial?.fixes ?? []), ...state.returning].some(({ isCommitted }) => isCommitted);
    if (!state.landing && !state.commitIntent && !isOutOfTree) return;
    const run = new Run(repository, journal, state, host);
    try {
      if (state.commitIntent) await finishCommitStep(run);
      await finishLandingStep(run);
      await returnCommittedFixes(run);
    } catch (error) {
      // The user has edited since, so the landing was taken back whole.
      if (!(error instanceof Halted)) throw error;
    }
    return;
  }
}

/** Fixes that HEAD holds were out of the tree only to try a check without them. Left so, they would read as a revert by the user. */
async function returnCommittedFixes(run: Run): Promise<void> {
  if (run.state.trial?.fixes.some(({ isCommitted }) => isCommitted))
    run.emit({ type: 'red-checks-judged', standings: {}, watch: [], moves: [] });
  while (run.state.returning[0]?.isCommitted) {
    await landStep(run);
    await finishLandingStep(run);
  }
}
