import { readMemory, remember } from '../journal/memory.ts';
import type { SetAside, Snapshot } from '../model/change.ts';
import { unique } from '../model/text.ts';
import type { Run } from './run.ts';

/**
 * Files that were renamed from a private path, and so are private too. They are remembered,
 * because the rename drops out of the range once its commit has passed.
 */
export async function findPrivateRenames(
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
  remember(repository.gitDir, 'privateRenames', followed);
  return [...targets].filter((path) => !isPrivate(path));
}
