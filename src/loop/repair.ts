import { headCommit, type Repository } from '../git/repository.ts';
import { withLock } from '../journal/lock.ts';
import { listJournals } from '../journal/runs.ts';
import { LappingError, toProblem } from '../model/error.ts';
import { hasCommittedFixesOut } from '../model/state.ts';
import { finishSwitch } from './build/switch.ts';
import { recordKilledChecks } from './checks/check-traces.ts';
import {
  isHalfDone,
  isRun,
  isWriting,
  type PastEntry,
  type PastRun,
  type PastUndo,
  readableEntries,
} from './history/past-runs.ts';
import { recoverLanding } from './recover-landing.ts';
import { Halted, type Host, Run } from './run.ts';
import { finishCommitStep } from './steps/commit.ts';
import { finishLandingStep, planFix } from './steps/land.ts';
import { recoverUndo } from './undo/apply.ts';

export interface Repair {
  entry: PastEntry;
  /** What was done, in words. */
  notes: string[];
}

/**
 * The way in for whatever writes to the repository: it takes the lock, and first completes what a killed run had begun.
 * A half-landed fix, or a stale index, would otherwise be taken for the user's own change. `use` is told what was repaired.
 */
export function asOnlyWriter<Result>(
  repository: Repository,
  host: Host,
  use: (repair?: Repair) => Promise<Result>,
): Promise<Result> {
  return withLock(repository.gitDir, async () => use(await repairLastWriter(repository, host)));
}

/** Every writer repairs before it writes, so only the last one can have left something half done. */
async function repairLastWriter(repository: Repository, host: Host): Promise<Repair | undefined> {
  for (const entry of readableEntries(listJournals(repository.gitDir))) {
    if (!isWriting(entry)) continue;
    if (!isHalfDone(entry)) return undefined;
    try {
      return await (isRun(entry) ? repairRun(repository, entry, host) : repairUndo(repository, entry));
    } catch (error) {
      const { message, suggestion } = toProblem(error);
      throw new LappingError(
        `Run ${entry.journal.run} was stopped halfway through a step, which cannot be put in order: ${message}`,
        `${suggestion} To give that run up, with the files that it saved, delete ${entry.journal.directory}.`,
        { cause: error },
      );
    }
  }
  return undefined;
}

async function repairRun(repository: Repository, { journal, state }: PastRun, host: Host): Promise<Repair> {
  const run = new Run(repository, journal, state, host);
  await finishCommitStep(run);
  await finishSwitch(run);
  await recoverLanding(run);
  await recordKilledChecks(run);
  await returnCommittedFixes(run);
  const notes = [`Run ${state.run} was stopped halfway through a step, which was put in order first.`];
  return { entry: { journal, state: run.state }, notes: [...notes, ...run.state.notes.slice(state.notes.length)] };
}

async function repairUndo(repository: Repository, entry: PastUndo): Promise<Repair> {
  const undo = await recoverUndo(repository, entry);
  const what = `The ${undo.intent.isRedo ? 'redo' : 'undo'} of run ${undo.intent.origin} had been stopped`;
  const note = undo.reason ? `${what}, and was dropped: ${undo.reason}.` : `${what} halfway, and was completed first.`;
  return { entry: { ...entry, undo }, notes: [note] };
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
