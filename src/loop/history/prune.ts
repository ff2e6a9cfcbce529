import { basename, dirname, join } from 'node:path';
import { History } from '../../git/history.ts';
import { currentBranch, type Repository } from '../../git/repository.ts';
import { Driver } from '../../journal/driver.ts';
import { NewerJournal } from '../../journal/event-log.ts';
import type { Journal, UndoJournal } from '../../journal/journal.ts';
import { LockHeld, withLock } from '../../journal/lock.ts';
import { listJournals, removeRun } from '../../journal/runs.ts';
import { settledFile } from '../../journal/settled.ts';
import { isOwnDirectory, removeWorkDirectory } from '../../journal/work-directory.ts';
import { errorCode, LappingError } from '../../model/error.ts';
import { diskUse, listIfPresent } from '../../process/files.ts';
import { hadWork, isHalfDone, isRun, isWriting, openEntry, readableEntries } from './past-runs.ts';

export interface Retention {
  runs: number;
  workDirectories: number;
  /** The latest run stays whatever its size, and so does the one that `undo` would take. */
  keepsUndo: boolean;
}

const AFTER_EACH_RUN: Retention = { runs: 50, workDirectories: 3, keepsUndo: true };
const MAX_KEPT_BYTES = 500 * 1024 * 1024;

export interface Pruning {
  runs: { run: string; bytes: number }[];
  /** With the run that each belongs to. */
  workDirectories: { path: string; runDirectory: string }[];
  kept: { runs: number; bytes: number };
}

/** What lies past the retention, oldest runs first to go. */
export function planPruning(gitDir: string, retention: Retention): Pruning {
  const journals = listJournals(gitDir);
  const pruning: Pruning = { runs: [], workDirectories: [], kept: { runs: 0, bytes: 0 } };
  const { kept } = pruning;
  let needed: (string | undefined)[] | undefined;
  // It takes reading journals, which most runs can do without.
  const isNeeded = (run: string): boolean => {
    needed ??= retention.keepsUndo ? [journals[0]?.run, lastWriter(journals)] : [];
    return needed.includes(run);
  };
  let workDirectories = 0;
  for (const journal of journals) {
    const { isRunning, workDirectory: path } = new Driver(journal.directory);
    const bytes = diskUse(journal.directory);
    // Once one goes, all older ones do, so that no run outlives the record of its undo.
    const isPast = pruning.runs.length > 0 || kept.runs >= retention.runs || kept.bytes + bytes > MAX_KEPT_BYTES;
    const goes = isPast && !isRunning && !isNeeded(journal.run) && !mustStay(journal);
    if (goes) pruning.runs.push({ run: journal.run, bytes });
    else Object.assign(kept, { runs: kept.runs + 1, bytes: kept.bytes + bytes });
    if (isRunning || !path || !basename(path).startsWith('lapping-') || !isOwnDirectory(path)) continue;
    if (goes || ++workDirectories > retention.workDirectories)
      pruning.workDirectories.push({ path, runDirectory: journal.directory });
  }
  return pruning;
}

function lastWriter(journals: readonly (Journal | UndoJournal)[]): string | undefined {
  for (const entry of readableEntries(journals)) if (isWriting(entry) && hadWork(entry)) return entry.journal.run;
  return undefined;
}

function mustStay(journal: Journal | UndoJournal): boolean {
  try {
    const entry = openEntry(journal);
    return entry !== undefined && isHalfDone(entry);
  } catch (error) {
    if (!(error instanceof LappingError)) throw error;
    return error instanceof NewerJournal;
  }
}

/** The caller holds the lock, unless no writing run is among those to go. */
export function prune(gitDir: string, { runs, workDirectories }: Pruning, { waits = false } = {}): void {
  for (const { path, runDirectory } of workDirectories) {
    removeWorkDirectory(path, { isLarge: !waits });
    new Driver(runDirectory).release();
  }
  for (const { run } of runs.toReversed()) removeRun(gitDir, run);
}

/** Keeps disk use bounded. What cannot be removed now must not turn a finished run into an error. */
export async function pruneAfterRun(gitDir: string, { mayLock = true } = {}): Promise<void> {
  try {
    const pruning = planPruning(gitDir, AFTER_EACH_RUN);
    if (pruning.runs.length + pruning.workDirectories.length === 0) return;
    if (!mayLock) return prune(gitDir, withoutWriters(gitDir, pruning));
    await withLock(gitDir, async () => prune(gitDir, planPruning(gitDir, AFTER_EACH_RUN)));
  } catch (error) {
    if (!(error instanceof LockHeld) && errorCode(error) === undefined) throw error;
  }
}

/** A review that took the lock, however briefly, could turn a writing run away. So it prunes only its own kind. */
function withoutWriters(gitDir: string, pruning: Pruning): Pruning {
  const { runs, workDirectories } = pruning;
  const due = [...runs.map(({ run }) => run), ...workDirectories.map(({ runDirectory }) => basename(runDirectory))];
  const entries = [...readableEntries(listJournals(gitDir).filter(({ run }) => due.includes(run)))];
  const isFree = (run: string): boolean => entries.some((entry) => entry.journal.run === run && !isWriting(entry));
  return {
    ...pruning,
    runs: runs.filter(({ run }) => isFree(run)),
    workDirectories: workDirectories.filter(({ runDirectory }) => isFree(basename(runDirectory))),
  };
}

/** The settled findings of branches that no longer exist, and of ranges and pull requests that have no review left. */
export async function findOrphanedDecisions(repository: Repository): Promise<string[]> {
  const refs = await new History(repository).branches();
  // Their names have a space, which no branch's can.
  const reviewed = [...readableEntries(listJournals(repository.gitDir))]
    .flatMap((entry) => (isRun(entry) && entry.state.frozen?.snapshot.branch) || [])
    .filter((name) => name.includes(' '));
  const branches = [...refs.map(({ branch }) => branch), ...reviewed, await currentBranch(repository), null];
  const wanted = new Set(branches.map((branch) => settledFile(repository, branch)));
  const folder = dirname(settledFile(repository, ''));
  const files = listIfPresent(folder).filter((name) => /^[0-9a-f]{16}\.json$/.test(name));
  return files.map((name) => join(folder, name)).filter((file) => !wanted.has(file));
}
