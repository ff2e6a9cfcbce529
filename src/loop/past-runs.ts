import type { Journal } from '../journal/journal.ts';
import { listJournals } from '../journal/runs.ts';
import { LappingError } from '../model/error.ts';
import type { RunState } from '../model/state.ts';
import { listSome } from '../model/text.ts';
import { replay } from './fold.ts';

export interface PastRun {
  journal: Journal;
  state: RunState;
}

/** The named run (its id, or the end of it), else the last one that got as far as having work to go on with. */
export function findRun(gitDir: string, id?: string): PastRun {
  const journals = listJournals(gitDir);
  for (const journal of journals.filter(({ run }) => id === undefined || run === id || run.endsWith(`-${id}`))) {
    const state = replay(journal.read());
    if (state?.plan.preset !== 'finish') continue;
    const neverBegan = state.verdict === 'empty' || (state.verdict === 'error' && !state.contract);
    if (id !== undefined || !neverBegan) return { journal, state };
  }
  if (id === undefined || journals.length === 0)
    throw new LappingError('This worktree has no run yet.', 'Start one with `lapping`.');
  throw new LappingError(
    `This worktree has no run "${id}".`,
    `Its latest runs are ${listSome(
      journals.map(({ run }) => run),
      3,
    )}.`,
  );
}

/** The latest runs that can be read, newest first. */
export function* recentRuns(gitDir: string, limit: number): Generator<PastRun> {
  for (const journal of listJournals(gitDir).slice(0, limit)) {
    try {
      const state = replay(journal.read());
      if (state) yield { journal, state };
    } catch (error) {
      // A damaged or newer journal must not stop a run that has nothing to do with it.
      if (!(error instanceof LappingError)) throw error;
    }
  }
}
