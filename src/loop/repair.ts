import { headCommit, type Repository } from '../git/repository.ts';
import type { RunState } from '../model/state.ts';
import { recentRuns } from './past-runs.ts';
import { Halted, type Host, Run } from './run.ts';
import { finishCommitStep } from './steps/commit.ts';
import { finishLandingStep, planFix } from './steps/land.ts';

const RUNS_TO_SEARCH = 20;

/** Completes what a killed run had begun. A new run would take a half-landed fix, or a stale index, for the user's own change. */
export async function repairLastRun(repository: Repository, host: Host): Promise<void> {
  for (const { journal, state } of recentRuns(repository.gitDir, RUNS_TO_SEARCH)) {
    if (state.plan.preset !== 'finish') continue;
    if (!state.landing && !state.commitIntent && !hasCommittedFixesOut(state)) return;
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

/**
 * Fixes that HEAD holds may be out of the tree, only to try a check without them. Left so, they would read as a revert
 * by the user. They are merged in around whatever has been edited since.
 */
export async function returnCommittedFixes(run: Run): Promise<void> {
  if (!hasCommittedFixesOut(run.state) || (await headCommit(run.repository)) !== run.frozen.snapshot.head) return;
  if (run.state.trial)
    run.emit({ type: 'red-checks-judged', standings: run.state.checkStandings, watch: [], moves: [] });
  try {
    for (let [fix] = run.state.returning; fix?.isCommitted; [fix] = run.state.returning) {
      await planFix(run, fix, []);
      await finishLandingStep(run);
    }
  } catch (error) {
    if (!(error instanceof Halted)) throw error;
  }
}

function hasCommittedFixesOut({ trial, returning }: RunState): boolean {
  return [...(trial?.fixes ?? []), ...returning].some(({ isCommitted }) => isCommitted);
}
