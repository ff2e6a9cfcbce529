import { randomBytes } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent, lstatIfPresent, makePrivateFolder } from '../process/files.ts';
import { Journal, UndoJournal } from './journal.ts';

const RUN_ID = /^\d{8}-\d{9}-[0-9a-f]{4}$/;

/** Under the worktree's own git directory, so that linked worktrees share no runs and no lock. */
export function stateDirectory(gitDir: string): string {
  return join(gitDir, 'lapping');
}

export function childrenDirectory(gitDir: string): string {
  return join(stateDirectory(gitDir), 'children');
}

export function runsDirectory(gitDir: string): string {
  return join(stateDirectory(gitDir), 'runs');
}

function compact(time: string): string {
  return time.replace(/[-:.Z]/g, '').replace('T', '-');
}

/** Ids sort by the time at which their runs began. */
function newRunId(): string {
  return `${compact(new Date().toISOString())}-${randomBytes(2).toString('hex')}`;
}

export function createJournal(gitDir: string): Journal {
  const run = newRunId();
  return new Journal(run, join(runsDirectory(gitDir), run));
}

export function createUndoJournal(gitDir: string): UndoJournal {
  const run = newRunId();
  return new UndoJournal(run, join(runsDirectory(gitDir), run));
}

/** Runs and undos, the latest to have done something first: a resumed run comes before those that began after it. */
export function listJournals(gitDir: string): (Journal | UndoJournal)[] {
  const directory = runsDirectory(gitDir);
  return listIfPresent(directory)
    .filter((run) => RUN_ID.test(run))
    .map((run) => {
      const undo = new UndoJournal(run, join(directory, run));
      const journal = undo.exists ? undo : new Journal(run, undo.directory);
      const { updatedAt } = journal.times();
      return { journal, order: `${updatedAt ? compact(updatedAt) : run} ${run}` };
    })
    .sort((first, second) => (first.order < second.order ? 1 : -1))
    .map(({ journal }) => journal);
}

/** Moved out first, so that a removal which is cut short leaves no part of a run to be taken for the whole. */
export function removeRun(gitDir: string, run: string): void {
  const [directory, trash] = [join(runsDirectory(gitDir), run), join(stateDirectory(gitDir), 'trash')];
  if (lstatIfPresent(directory)) renameSync(directory, join(makePrivateFolder(trash), run));
  for (const name of listIfPresent(trash)) rmSync(join(trash, name), { recursive: true, force: true, maxRetries: 3 });
}
