import { freezeFiles } from '../git/freeze.ts';
import { followedBy } from '../git/merge-writes.ts';
import { findOperation, headCommit } from '../git/repository.ts';
import { applyWrites, asOnDisk, changesNothing, takeBackWrites, tidyWrites } from '../git/writes.ts';
import type { FileWrite } from '../model/change.ts';
import type { Landing } from '../model/fix.ts';
import { listSome } from '../model/text.ts';
import type { Run } from './run.ts';
import { recordLanding } from './steps/land.ts';

/**
 * A landing that a killed run had begun. The user may have edited its files since, with or without the fix in them,
 * so it is merged in around that. One that had written nothing yet is dropped, and planned again on resume.
 */
export async function recoverLanding(run: Run): Promise<void> {
  const { landing } = run.state;
  if (!landing) return;
  const { repository, journal, store } = run;
  const drop = (): void => run.emit({ type: 'landing-refused', moves: [] });
  const stopped = `The run was stopped as it was writing ${listSome(landing.writes.map(({ path }) => path))}.`;
  tidyWrites(repository.root, journal, landing.writes);
  if (await hasMovedOn(run, landing)) {
    drop();
    return run.note(
      `${stopped} You have moved on since, so nothing more was written; those files may hold part of a fix.`,
    );
  }

  const writes: FileWrite[] = [];
  for (const write of landing.writes) {
    const now = asOnDisk(repository.root, journal, write.path);
    writes.push((now && (await followedBy(store, journal, now, write))) ?? write);
  }
  const isDone = (write: FileWrite, index: number): boolean =>
    !changesNothing(write) && changesNothing(writes[index] ?? write);
  if (!landing.writes.some(isDone)) return drop();
  const clash = applyWrites(repository.root, journal, writes);
  if (clash === undefined) {
    await recordLanding(run, landing);
    return run.note(`${stopped} That has been completed.`);
  }
  takeBackWrites(repository.root, journal, landing.writes);
  drop();
  run.note(`${stopped} Your edit to ${clash} clashes with that, so the other files are as they were before.`);
}

/** After a commit, a switch or a stash, the files on disk are not those that the fix was made for. */
async function hasMovedOn({ repository, store, frozen }: Run, landing: Landing): Promise<boolean> {
  const { head, headTree, tree } = frozen.snapshot;
  if (findOperation(repository) || (await headCommit(repository)) !== head) return true;
  const landed = await store.entries(landing.tree);
  const edited = (await store.changes(headTree, tree)).filter(
    ({ path, before, after }) => before?.id !== after?.id && before?.id !== landed.get(path)?.id,
  );
  const onDisk = await freezeFiles(
    store,
    edited.map(({ path }) => path),
  );
  const reverted = new Set(edited.flatMap(({ path, before }) => (onDisk[path]?.id === before?.id ? path : [])));
  // A plain stash leaves new files behind.
  const isStashed = reverted.size > 0 && edited.every(({ path, before }) => !before || reverted.has(path));
  return isStashed || landing.writes.some(({ path }) => reverted.has(path));
}
