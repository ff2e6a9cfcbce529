import { headCommit, type Repository } from '../git/repository.ts';
import { withLock } from '../journal/lock.ts';
import { listJournals } from '../journal/runs.ts';
import { hasCommittedFixesOut } from '../model/state.ts';
import { isHalfDone, isRun, isWriting, type PastEntry, readableEntries } from './past-runs.ts';
import { Halted, type Host, Run } from './run.ts';
import { recordKilledChecks } from './steps/check.ts';
import { finishCommitStep } from './steps/commit.ts';
import { finishLandingStep, planFix, recoverLanding } from './steps/land.ts';
import { recoverUndo } from './undo/apply.ts';

/**
 * The way in for whatever writes to the repository: it takes the lock, and first completes what a killed run had begun.
 * A half-landed fix, or a stale index, would otherwise be taken for the user's own change. `use` is told what was repaired.
 */
export function asOnlyWriter<Result>(
  repository: Repository,
  host: Host,
  use: (repaired?: PastEntry) => Promise<Result>,
): Promise<Result> {
  return withLock(repository.gitDir, async () => use(await repairLastWriter(repository, host)));
}

/** Every writer repairs before it writes, so only the last one can have left something half done. */
async function repairLastWriter(repository: Repository, host: Host): Promise<PastEntry | undefined> {
  for (const entry of readableEntries(listJournals(repository.gitDir))) {
    if (!isWriting(entry)) continue;
    if (!isHalfDone(entry)) return undefined;
    if (!isRun(entry)) return { ...entry, undo: await recoverUndo(repository, entry) };
    const run = new Run(repository, entry.journal, entry.state, host);
    await finishCommitStep(run);
    await recoverLanding(run);
    await recordKilledChecks(run);
    await returnCommittedFixes(run);
    return { ...entry, state: run.state };
  }
  return undefined;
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
