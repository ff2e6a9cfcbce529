import { applySwitches, hasSwitched, moveHead, objectsAtStake, takeBackMoves } from '../../git/branch-moves.ts';
import { objectsOf, objectsOfCommits, publishObjects } from '../../git/keep-objects.ts';
import { currentBranch, headCommit, type Repository } from '../../git/repository.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { editUserIndex } from '../../git/user-index.ts';
import { applyWrites, isWritten, tidyWrites } from '../../git/writes.ts';
import { forget } from '../../journal/memory.ts';
import { errorMessage } from '../../model/error.ts';
import { reversedSwitches, type Switches, type UndoEvent, type UndoState } from '../../model/undo.ts';
import type { PastUndo } from '../history/past-runs.ts';
import { undoReceipts } from './receipts.ts';

/** An undo that was killed, or failed. One that had changed nothing yet must not be sprung on the user later. */
export async function recoverUndo(repository: Repository, { journal, undo }: PastUndo): Promise<UndoState> {
  const { switches, writes } = undo.intent.effects;
  tidyWrites(repository.root, journal, writes);
  if (await hasBegun(repository, undo)) return finishUndo(repository, { journal, undo });
  const store = new TreeStore(repository, journal.directory);
  const hadMoved = switches && (await takeBackMoves(store, switches, `${reflogEntry(undo)}, abandoned`));
  const reason = `it was stopped before it had changed ${hadMoved ? 'any file' : 'anything'}`;
  journal.append({ type: 'undo-abandoned', reason });
  return { ...undo, stage: 'undo-abandoned', reason };
}

/** HEAD moves before the files. So it is never moved in a recovery, when what it would drop may have been pushed since. */
async function hasBegun(repository: Repository, undo: UndoState): Promise<boolean> {
  const { from, to, switches, writes } = undo.intent.effects;
  if (undo.stage === 'files-restored') return true;
  if (switches) return hasSwitched(repository, switches, reflogEntry(undo));
  return from === to
    ? writes.some((write) => isWritten(repository.root, write))
    : (await headCommit(repository)) === to;
}

/** One that switches branches is known by this entry, so it has the undo's own id. */
function reflogEntry({ run, intent }: UndoState): string {
  return `lapping: ${intent.isRedo ? 'redo' : 'undo'} run ${intent.origin}${intent.effects.switches ? ` as ${run}` : ''}`;
}

/** Carries out a journalled undo, or the rest of it: the branch, the files, then the index. Each can be done twice. */
export async function finishUndo(repository: Repository, { journal, undo }: PastUndo): Promise<UndoState> {
  const { effects, isRedo, noLongerPassed } = undo.intent;
  const store = new TreeStore(repository, journal.directory);
  const record = (event: UndoEvent): UndoState => {
    journal.append(event);
    return { ...undo, stage: event.type, reason: event.type === 'undo-abandoned' ? event.reason : undefined };
  };
  await publishObjects(store, [
    ...objectsOf(effects.index.map(({ after }) => after)),
    ...(effects.switches ? await objectsAtStake(store, effects.switches.moves) : []),
    ...(!effects.switches && isRedo && effects.to ? await objectsOfCommits(store, effects.from, effects.to) : []),
  ]);
  if (undo.stage === 'undo-intended') {
    const reason = await restoreBranchAndFiles(repository, { journal, undo });
    if (reason) return record({ type: 'undo-abandoned', reason });
    record({ type: 'files-restored' });
  }
  // After a kill the user may have committed, and the index belongs to that commit now.
  if ((await headCommit(repository)) === effects.to) await editUserIndex(store, effects.index, journal.directory);
  await undoReceipts(repository, { journal, undo });
  forget(repository.gitDir, 'passedCommits', noLongerPassed);
  return record({ type: 'undone' });
}

/** Both or neither. Returns why not. */
async function restoreBranchAndFiles(repository: Repository, { journal, undo }: PastUndo): Promise<string | undefined> {
  const { branch, from, to, switches } = undo.intent.effects;
  if (switches) return restoreBranchesAndFiles(repository, { journal, undo }, switches);
  const head = await headCommit(repository);
  if ((await currentBranch(repository)) !== branch || (head !== from && head !== to))
    return 'the branch was changed meanwhile';
  await moveHead(repository, head, to, reflogEntry(undo));
  const problem = restoreFiles(repository, { journal, undo });
  if (problem) await moveHead(repository, to, from, `${reflogEntry(undo)}, abandoned`);
  return problem;
}

async function restoreBranchesAndFiles(
  repository: Repository,
  past: PastUndo,
  switches: Switches,
): Promise<string | undefined> {
  const entry = reflogEntry(past.undo);
  if (!(await applySwitches(repository, switches, entry))) return 'a branch was changed meanwhile';
  const problem = restoreFiles(repository, past);
  if (problem) await applySwitches(repository, reversedSwitches(switches), `${entry}, abandoned`);
  return problem;
}

/** All or none. Returns why not. */
function restoreFiles({ root }: Repository, { journal, undo }: PastUndo): string | undefined {
  try {
    const clash = applyWrites(root, journal, undo.intent.effects.writes);
    return clash && `${clash} was edited meanwhile`;
  } catch (error) {
    return errorMessage(error);
  }
}
