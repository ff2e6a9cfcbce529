import { Journal, UndoJournal } from '../../journal/journal.ts';
import { listJournals } from '../../journal/runs.ts';
import { LappingError } from '../../model/error.ts';
import { isWritingPlan } from '../../model/plan.ts';
import { hasCommittedFixesOut, type RunState } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { isUnfinished, type UndoState } from '../../model/undo.ts';
import { replay } from '../fold/fold.ts';

export interface PastRun {
  journal: Journal;
  state: RunState;
}

export interface PastUndo {
  journal: UndoJournal;
  undo: UndoState;
}

export type PastEntry = PastRun | PastUndo;

export function isRun(entry: PastEntry): entry is PastRun {
  return 'state' in entry;
}

export function isWriting(entry: PastEntry): boolean {
  return !isRun(entry) || isWritingPlan(entry.state.plan);
}

/** A contract that was drafted ahead of a run is no run to report on. */
export function isShown(entry: PastEntry): boolean {
  return !isRun(entry) || entry.state.plan.preset !== 'contract';
}

/** False for a run that found no change, or failed before it had a contract. */
export function hadWork(entry: PastEntry): boolean {
  if (!isRun(entry)) return entry.undo.stage !== 'undo-abandoned';
  const { verdict, contract, commits, fixes, build } = entry.state;
  if (commits.length > 0 || fixes.length > 0 || build.draft) return true;
  return verdict !== 'empty' && !(verdict === 'error' && !contract);
}

/** It began something in the repository that it did not get to complete. */
export function isHalfDone(entry: PastEntry): boolean {
  if (!isRun(entry)) return isUnfinished(entry.undo);
  const { landing, commitIntent, switchIntent, checking } = entry.state;
  return Boolean(landing ?? commitIntent ?? switchIntent ?? checking) || hasCommittedFixesOut(entry.state);
}

/** Undefined for a journal that holds nothing yet. One that is damaged, or newer than this version, is refused. */
export function openEntry(journal: Journal | UndoJournal): PastEntry | undefined {
  if (journal instanceof Journal) {
    const state = replay(journal.read());
    return state && { journal, state };
  }
  const events = journal.read();
  const [intent, last] = [events[0], events.at(-1)];
  if (intent?.type !== 'undo-intended' || !last) return undefined;
  const reason = last.type === 'undo-abandoned' ? last.reason : undefined;
  return { journal, undo: { run: journal.run, intent, stage: last.type, reason } };
}

/** The named run (its id, or the end of it), else the latest for which `isDefault` holds. */
export function findEntry(
  gitDir: string,
  id: string | undefined,
  isDefault: (entry: PastEntry) => boolean,
): PastEntry | undefined {
  const journals = listJournals(gitDir);
  for (const journal of journals.filter(({ run }) => id === undefined || run === id || run.endsWith(`-${id}`))) {
    const entry = openEntry(journal);
    if (entry && (id !== undefined || isDefault(entry))) return entry;
  }
  if (id === undefined || journals.length === 0) return undefined;
  const latest = journals.map(({ run }) => run);
  throw new LappingError(
    `This worktree has no run "${id}".`,
    `Its latest runs are ${listSome(latest, 3)}; \`lapping log\` lists them all.`,
  );
}

export function noRunYet(gitDir: string): LappingError {
  const which = listJournals(gitDir).length > 0 ? 'that this command applies to' : 'yet';
  return new LappingError(`This worktree has no run ${which}.`, 'Start one with `lapping`.');
}

/** The named run, else the last one that got as far as having work to go on with. */
export function findRun(
  gitDir: string,
  id?: string,
  isDefault = (run: PastRun): boolean => isWriting(run) && hadWork(run),
): PastRun {
  const entry = findEntry(gitDir, id, (each) => isRun(each) && isDefault(each));
  if (!entry) throw noRunYet(gitDir);
  return requireRun(entry);
}

export function requireRun(entry: PastEntry): PastRun {
  if (isRun(entry) && isShown(entry)) return entry;
  throw new LappingError(
    `Run ${entry.journal.run} ${isRun(entry) ? 'only drafted a contract' : `is an undo of run ${entry.undo.intent.origin}`}.`,
    'Name a run that reviewed a change; `lapping log` lists them.',
  );
}

/** The runs and undos that can be read, latest first. */
export function* readableEntries(journals: readonly (Journal | UndoJournal)[]): Generator<PastEntry> {
  for (const journal of journals) {
    try {
      const entry = openEntry(journal);
      if (entry) yield entry;
    } catch (error) {
      // A damaged or newer journal must not stop a run that has nothing to do with it.
      if (!(error instanceof LappingError)) throw error;
    }
  }
}

export function* recentRuns(gitDir: string, limit: number): Generator<PastRun> {
  for (const entry of readableEntries(listJournals(gitDir).slice(0, limit))) if (isRun(entry)) yield entry;
}

/** For each run that was ever undone, the last undo or redo of it. */
export function latestUndos(gitDir: string): Map<string, UndoState> {
  const latest = new Map<string, UndoState>();
  for (const entry of readableEntries(listJournals(gitDir).filter((journal) => journal instanceof UndoJournal))) {
    if (isRun(entry) || entry.undo.stage === 'undo-abandoned' || latest.has(entry.undo.intent.origin)) continue;
    latest.set(entry.undo.intent.origin, entry.undo);
  }
  return latest;
}

/** The undo by which this run's work is out of the repository now, if there is one. */
export function undoneBy(undos: ReadonlyMap<string, UndoState>, run: string): string | undefined {
  const undo = undos.get(run);
  return undo && !undo.intent.isRedo ? undo.run : undefined;
}
