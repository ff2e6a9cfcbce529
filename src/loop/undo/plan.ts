import { followedBy, mergeAround } from '../../git/merge-writes.ts';
import { currentBranch, headCommit } from '../../git/repository.ts';
import type { TreeStore } from '../../git/tree-store.ts';
import { isSameContent, readIndex } from '../../git/user-index.ts';
import { asOnDisk, changesNothing, inverted, inWritingOrder } from '../../git/writes.ts';
import { type FileWrite, type IndexEdit, type IndexEntry, isRegularFile } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import { groupBy } from '../../model/group-by.ts';
import { abbreviate } from '../../model/short-ids.ts';
import { listSome } from '../../model/text.ts';
import type { Effects } from '../../model/undo.ts';
import { planSwitches } from './plan-switches.ts';
import { refuseBuiltUpon, refuseHeld, revertAdvice } from './refusals.ts';
import type { UndoTarget } from './target.ts';

/** The effects that take the target's back from the repository as it is now. Nothing is written to it. */
export async function planUndo(target: UndoTarget): Promise<{ effects: Effects; merged: string[] }> {
  const head = await headCommit(target.store.repository);
  await refuseOtherBranch(target);
  const { branch, from, switches } = target.effects;
  const refs = switches
    ? { branch: switches.fromBranch, to: from, switches: await planSwitches(target, switches) }
    : { branch, to: await planHead(target, head) };
  const { writes, merged } = await planWrites(target);
  const effects = { ...refs, from: head, writes, index: await planIndex(target) };
  return { effects, merged };
}

async function refuseOtherBranch({ run, effects, store }: UndoTarget): Promise<void> {
  const branch = await currentBranch(store.repository);
  if (branch === effects.branch) return;
  throw new LappingError(
    `Run ${run} was on ${effects.branch ?? 'a detached HEAD'}, and ${branch ?? 'a detached HEAD'} is checked out now.`,
    `Switch back, then run \`lapping undo ${run}\`.`,
  );
}

/** Where HEAD goes. */
async function planHead(target: UndoTarget, head: string | null): Promise<string | null> {
  const { run, effects, dropped, store } = target;
  const { repository } = store;
  if (effects.from === effects.to) {
    await refuseCommittedFixes(target, head);
    return head;
  }
  const [oldest] = dropped;
  const revert = revertAdvice(dropped);
  if (head !== effects.to && head !== effects.from) {
    if (oldest && head && effects.to) await refuseBuiltUpon(repository, 'the branch', effects.to, head, revert);
    throw new LappingError(
      `The branch has moved since run ${run} left it at ${effects.to ? abbreviate(effects.to) : 'no commit'}: it was committed to, amended, rebased or reset.`,
      '`git reflog` shows how. Put it back there first, or make the edit by hand; `lapping diff` shows the fixes.',
    );
  }
  if (oldest && head === effects.to)
    await refuseHeld(repository, oldest, effects.branch ? [effects.branch] : [], revert);
  return effects.from;
}

/** The run committed nothing, and the user has committed its files since. */
async function refuseCommittedFixes({ run, effects, store }: UndoTarget, head: string | null): Promise<void> {
  if (head === effects.to) return;
  const committed = new Set(await store.changedPaths(await store.treeOf(effects.to), await store.treeOf(head)));
  const paths = effects.writes.flatMap(({ path }) => (committed.has(path) ? path : []));
  if (paths.length === 0) return;
  throw new LappingError(
    `What run ${run} wrote has been built upon: commits since then change ${listSome(paths)}.`,
    `To take the fixes out of the files all the same, run \`lapping diff ${run} | git apply --reverse\`.`,
  );
}

async function planWrites({
  run,
  effects,
  store,
  saved,
}: UndoTarget): Promise<{ writes: FileWrite[]; merged: string[] }> {
  const [writes, merged, clashing]: [FileWrite[], string[], string[]] = [[], [], []];
  for (const [path, made] of groupBy(effects.writes, (write) => write.path)) {
    let planned = asOnDisk(store.repository.root, saved, path);
    for (const write of made.toReversed()) planned &&= await followedBy(store, saved, planned, inverted(write));
    if (!planned) clashing.push(path);
    else if (!changesNothing(planned)) writes.push(planned);
    if (planned && planned.after !== made[0]?.before) merged.push(path);
  }
  if (clashing.length === 0) return { writes: inWritingOrder(writes), merged };
  throw new LappingError(
    `Since run ${run}, you have edited ${listSome(clashing)} where it wrote, and undoing it would lose that edit.`,
    'Take that edit back, or keep a copy of it and do so, then undo again. `lapping diff` shows what the run wrote.',
  );
}

async function planIndex({ run, effects, store }: UndoTarget): Promise<IndexEdit[]> {
  const index = await readIndex(store);
  const [edits, clashing]: [IndexEdit[], string[]] = [[], []];
  for (const [path, made] of groupBy(effects.index, (edit) => edit.path)) {
    const before = index.get(path) ?? null;
    let after: IndexEntry | null | undefined = before;
    for (const edit of made.toReversed()) after = after === undefined ? after : await withoutEdit(store, after, edit);
    if (after === undefined) clashing.push(path);
    else if (!isSameContent(before, after)) edits.push({ path, before, after });
  }
  if (clashing.length === 0) return edits;
  throw new LappingError(
    `Since run ${run}, you have staged ${listSome(clashing)}, and undoing it would lose what is staged.`,
    'Unstage that with `git restore --staged`, which leaves the files alone, then undo again.',
  );
}

/** Undefined when what has been staged since clashes with taking the edit back. */
async function withoutEdit(
  store: TreeStore,
  now: IndexEntry | null,
  { before, after }: IndexEdit,
): Promise<IndexEntry | null | undefined> {
  if (isSameContent(now, after) || isSameContent(now, before)) return before;
  if (!now || !before || !after || [now, before, after].some((entry) => entry.isIntentToAdd || !isRegularFile(entry)))
    return undefined;
  const [base, ours, theirs] = await Promise.all([store.read(after.id), store.read(now.id), store.read(before.id)]);
  const merged = await mergeAround(store, base, ours, theirs);
  return merged && { ...now, mode: now.mode === after.mode ? before.mode : now.mode, id: await store.write(merged) };
}
