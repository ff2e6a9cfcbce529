import { objectsOf, objectsOfCommits, publishObjects } from '../../git/keep-objects.ts';
import { currentBranch, headCommit, type Repository } from '../../git/repository.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { editUserIndex } from '../../git/user-index.ts';
import { applyWrites, isWritten, tidyWrites } from '../../git/writes.ts';
import { forget } from '../../journal/memory.ts';
import { errorMessage } from '../../model/error.ts';
import type { UndoEvent, UndoState } from '../../model/undo.ts';
import type { PastUndo } from '../past-runs.ts';

/** An undo that was killed, or failed. One that had changed nothing yet must not be sprung on the user later. */
export async function recoverUndo(repository: Repository, { journal, undo }: PastUndo): Promise<UndoState> {
  const { from, to, writes } = undo.intent.effects;
  tidyWrites(repository.root, journal, writes);
  // The branch moves first. So it is never moved here, when what it would drop may have been pushed since.
  const hasBegun =
    undo.stage === 'files-restored' ||
    (from === to ? writes.some((write) => isWritten(repository.root, write)) : (await headCommit(repository)) === to);
  if (hasBegun) return finishUndo(repository, { journal, undo });
  const reason = 'it was stopped before it had changed anything';
  journal.append({ type: 'undo-abandoned', reason });
  return { ...undo, stage: 'undo-abandoned', reason };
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
    ...(isRedo && effects.to ? await objectsOfCommits(store, effects.from, effects.to) : []),
  ]);
  if (undo.stage === 'undo-intended') {
    const reason = await restoreBranchAndFiles(repository, { journal, undo });
    if (reason) return record({ type: 'undo-abandoned', reason });
    record({ type: 'files-restored' });
  }
  // After a kill the user may have committed, and the index belongs to that commit now.
  if ((await headCommit(repository)) === effects.to) await editUserIndex(store, effects.index, journal.directory);
  forget(repository.gitDir, 'passedCommits', noLongerPassed);
  return record({ type: 'undone' });
}

/** Both or neither. Returns why not. */
async function restoreBranchAndFiles(repository: Repository, { journal, undo }: PastUndo): Promise<string | undefined> {
  const { branch, from, to, writes } = undo.intent.effects;
  const head = await headCommit(repository);
  if ((await currentBranch(repository)) !== branch || (head !== from && head !== to))
    return 'the branch was changed meanwhile';
  const reason = `lapping: ${undo.intent.isRedo ? 'redo' : 'undo'} run ${undo.intent.origin}`;
  await moveHead(repository, head, to, reason);
  let problem: string | undefined;
  try {
    const clash = applyWrites(repository.root, journal, writes);
    problem = clash && `${clash} was edited meanwhile`;
  } catch (error) {
    problem = errorMessage(error);
  }
  if (problem) await moveHead(repository, to, from, `${reason}, abandoned`);
  return problem;
}

/** Git refuses unless HEAD is still at `from`. */
async function moveHead({ git }: Repository, from: string | null, to: string | null, reason: string): Promise<void> {
  if (from === to) return;
  await git.bytes(['update-ref', '-m', reason, ...(to === null ? ['-d', 'HEAD'] : ['HEAD', to]), from ?? '']);
}
