import { forgetBlobs } from '../../git/freeze.ts';
import { findIgnored } from '../../git/worktree.ts';
import { readMemory, remember } from '../../journal/memory.ts';
import type { SetAside, Snapshot } from '../../model/change.ts';
import { unique } from '../../model/text.ts';
import type { Run } from '../run.ts';

/** What is private although neither the settings nor `setAside` name it, as of a snapshot that was just taken. */
export async function findNewlyPrivate(
  run: Run,
  base: string | null,
  snapshot: Snapshot,
  setAside: SetAside,
): Promise<string[]> {
  return [...(await findPrivateRenames(run, base, snapshot, setAside)), ...(await findNewlyIgnored(run, snapshot))];
}

/**
 * Files that were renamed from a private path, and so are private too. They are remembered,
 * because the rename drops out of the range once its commit has passed.
 */
async function findPrivateRenames(
  run: Run,
  base: string | null,
  snapshot: Snapshot,
  setAside: SetAside,
): Promise<string[]> {
  if (run.state.plan.private.length === 0) return [];
  const { store, repository } = run;
  const [eachCommit, overall] = await Promise.all([
    store.renamesIn((await run.history.commits(base, snapshot.head)).map(({ id }) => id).reverse()),
    store.changes(await store.treeOf(base), snapshot.tree, { renames: true }),
  ]);
  const renames = [
    ...readMemory(repository.gitDir).privateRenames,
    ...[...eachCommit, ...overall].flatMap(({ path, oldPath }) => (oldPath === undefined ? [] : `${oldPath}\0${path}`)),
  ];
  const { isPrivate } = run.filter(setAside);
  const targets = new Set<string>();
  const followed = unique(renames).filter((rename) => {
    const [from = '', to = ''] = rename.split('\0');
    return (isPrivate(from) || targets.has(from)) && targets.add(to);
  });
  // The renames of someone else's commits must not hide files from the review of other work.
  const { preset, selection } = run.state.plan;
  if (preset !== 'review' || selection.range === undefined) remember(repository.gitDir, 'privateRenames', followed);
  const found = [...targets].filter((path) => !isPrivate(path));
  if (found.length > 0) await forgetContent(run, snapshot, new Set(found));
  return found;
}

/** Git sees a rename only between stored files, so the snapshot has stored these. What the run already builds on stays. */
async function forgetContent(run: Run, snapshot: Snapshot, paths: ReadonlySet<string>): Promise<void> {
  const entries = [...(await run.store.entries(snapshot.tree))];
  const ids = new Set(entries.flatMap(([path, { id }]) => (paths.has(path) ? id : [])));
  for (const [path, { id }] of entries) if (!paths.has(path)) ids.delete(id);
  const { frozen, fixes } = run.state;
  const earlier = frozen ? [frozen.tree, frozen.unfixedTree, frozen.snapshot.tree] : [];
  for (const tree of unique([...earlier, ...fixes.flatMap(({ from, to }) => [from, to])]))
    for (const { id } of (await run.store.entries(tree)).values()) ids.delete(id);
  forgetBlobs(run.store, ids);
}

/** An untracked file that the user ignores in mid-run leaves the tree, and the diff of that would show all of it. */
async function findNewlyIgnored(run: Run, snapshot: Snapshot): Promise<string[]> {
  const before = run.state.frozen?.snapshot;
  if (!before) return [];
  const gone = (await run.store.changes(before.tree, snapshot.tree)).flatMap(({ path, after }) => (after ? [] : path));
  if (gone.length === 0) return [];
  const committed = await run.store.entries(before.headTree);
  const untracked = gone.filter((path) => !committed.has(path));
  return [...(await findIgnored(run.repository, untracked))];
}
