import { amongAtStake, objectsAtStake } from '../../git/branch-moves.ts';
import { keepObjects, objectsOf } from '../../git/keep-objects.ts';
import { type Repository, refuseDuringOperation } from '../../git/repository.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { IndexLocked, refuseLockedIndex } from '../../git/user-index.ts';
import { Driver } from '../../journal/driver.ts';
import { createUndoJournal, listJournals } from '../../journal/runs.ts';
import { LappingError, toProblem } from '../../model/error.ts';
import { JOURNAL_VERSION } from '../../model/event.ts';
import { hasEffects, type UndoIntent, type UndoState } from '../../model/undo.ts';
import {
  findEntry,
  hadWork,
  isRun,
  isWriting,
  latestUndos,
  noRunYet,
  openEntry,
  type PastEntry,
  type PastUndo,
  undoneBy,
} from '../history/past-runs.ts';
import { pruneAfterRun } from '../history/prune.ts';
import { asOnlyWriter } from '../repair.ts';
import type { Host } from '../run.ts';
import { finishUndo, recoverUndo } from './apply.ts';
import { effectsOf } from './effects.ts';
import { planUndo } from './plan.ts';
import { receiptsAtStake } from './receipts.ts';

/** Without `undo` when the run had changed nothing. */
export interface UndoResult {
  target: string;
  undo?: UndoState;
}

export async function undoRun(repository: Repository, id: string | undefined, host: Host): Promise<UndoResult> {
  try {
    const result = await asOnlyWriter(repository, host, (repair) =>
      undoAsOnlyWriter(repository, id, host, repair?.entry),
    );
    await pruneAfterRun(repository.gitDir);
    return result;
  } catch (error) {
    throw error instanceof IndexLocked
      ? new LappingError(error.message, `${error.suggestion} Then undo again.`)
      : error;
  }
}

async function undoAsOnlyWriter(
  repository: Repository,
  id: string | undefined,
  host: Host,
  repaired?: PastEntry,
): Promise<UndoResult> {
  const entry = findEntry(repository.gitDir, id, (each) => isWriting(each) && hadWork(each));
  if (!entry) throw noRunYet(repository.gitDir);
  // Whoever repeats an undo that was killed wants it done, not taken back.
  if (repaired && !isRun(repaired) && repaired.undo.stage === 'undone') {
    const { target } = repaired.undo.intent;
    if (id === undefined || entry.journal.run === target) return { target, undo: repaired.undo };
  }
  refuseOutdated(repository, entry);

  const { journal: saved } = entry;
  const store = new TreeStore(repository, saved.directory);
  const effects = isRun(entry) ? await effectsOf(store, entry) : entry.undo.intent.effects;
  const receipts = await receiptsAtStake(repository, entry);
  if (!hasEffects(effects) && !receipts) return { target: saved.run };
  refuseDuringOperation(repository);
  refuseLockedIndex(repository);
  const isRedo = !isRun(entry) && !entry.undo.intent.isRedo;
  const commits = isRun(entry) ? entry.state.commits.map((commit) => commit.id) : entry.undo.intent.commits;
  const plan = await planUndo({ run: saved.run, effects, dropped: isRedo ? [] : commits, store, saved });

  // Its own copies, so that it can be completed or undone whatever `git gc` and `lapping gc` have removed.
  const journal = createUndoJournal(repository.gitDir);
  const driver = new Driver(journal.directory);
  driver.take();
  const { from, to, switches, writes, index } = plan.effects;
  for (const hash of writes.flatMap(({ before, after }) => [before, after])) if (hash) journal.save(saved.load(hash));
  const moves = switches?.moves ?? [{ name: 'HEAD', from, to }];
  const objects = [
    ...objectsOf(index.flatMap(({ before, after }) => [before, after])),
    ...(await objectsAtStake(store, moves)),
  ];
  await keepObjects(store, objects, new TreeStore(repository, journal.directory));

  const intent: UndoIntent = {
    type: 'undo-intended',
    formatVersion: JOURNAL_VERSION,
    target: saved.run,
    isRedo,
    ...plan,
    origin: isRun(entry) ? saved.run : entry.undo.intent.origin,
    commits: await amongAtStake(store, moves, commits),
    hookEdits: isRun(entry) ? entry.state.commits.flatMap(({ unreviewed }) => unreviewed?.paths ?? []) : [],
    noLongerPassed:
      isRun(entry) && (commits.length > 0 || receipts)
        ? [...(entry.state.frozen?.change.commits ?? []), ...commits]
        : [],
    receipts: receipts && { count: receipts.count, objects: receipts.objects, saved: journal.save(receipts.text) },
  };
  journal.append(intent);
  const undo = await carryOut(repository, { journal, undo: { run: journal.run, intent, stage: intent.type } }, host);
  driver.release();
  if (undo.stage === 'undone') return { target: saved.run, undo };
  throw new LappingError(
    `Nothing was undone: ${undo.reason}.`,
    `Mend that, then run \`lapping undo ${saved.run}\` again.`,
  );
}

async function carryOut(repository: Repository, begun: PastUndo, { signal }: Host): Promise<UndoState> {
  try {
    return await finishUndo(repository, begun);
  } catch (error) {
    // Ctrl-C reaches git too. What is left takes a moment, and half an undo is of no use to anyone.
    const entry = signal.aborted ? openEntry(begun.journal) : undefined;
    if (entry && !isRun(entry)) return recoverUndo(repository, entry);
    const { message, suggestion } = toProblem(error);
    throw new LappingError(`The undo was not completed: ${message}`, `${suggestion} \`lapping undo\` completes it.`);
  }
}

/** A run's undos and redos form a chain, of which only the last can be taken back. */
function refuseOutdated({ gitDir }: Repository, entry: PastEntry): void {
  const undos = latestUndos(gitDir);
  const { run } = entry.journal;
  if (isRun(entry)) {
    const undo = undoneBy(undos, run);
    if (!undo) return;
    throw new LappingError(`Run ${run} has been undone already.`, `\`lapping undo ${undo}\` brings its work back.`);
  }
  const { origin, isRedo } = entry.undo.intent;
  const latest = undos.get(origin)?.run;
  const isOriginNewer = listJournals(gitDir).find((each) => [origin, run].includes(each.run))?.run === origin;
  if (latest === run && isRedo && isOriginNewer) {
    throw new LappingError(
      `Run ${origin} has been resumed since its work was brought back.`,
      `\`lapping undo ${origin}\` takes all of it out.`,
    );
  }
  if (latest === run) return;
  throw new LappingError(
    `Run ${run} is an undo that ${entry.undo.reason ? 'was abandoned' : 'has been undone already'}.`,
    latest ? `The last word on that work is run ${latest}, which can be undone.` : '`lapping log` lists the runs.',
  );
}
