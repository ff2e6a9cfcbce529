import { join } from 'node:path';
import { changedLines, keepAddedLines } from '../diff/hunks.ts';
import { readTextIfPresent } from '../process/files.ts';
import { REVIEWED_TREE_VARIABLE } from './hook-guard.ts';
import { isObjectId } from './object-id.ts';
import type { PathFilter } from './path-filter.ts';
import { headCommit } from './repository.ts';
import { type FileDiff, findReviewable, type Reviewable } from './reviewable.ts';
import { type TreeStore, writeTree } from './tree-store.ts';

export interface PendingCommit extends Reviewable {
  tree: string;
}

/**
 * What the commit under way adds of its own. Git gives its hooks the index that it will commit, so that covers `-a`
 * and `-- PATH`. A line that a merged branch has, or that lapping has just reviewed, is not this commit's own.
 */
export async function readPendingCommit(store: TreeStore, filter: PathFilter): Promise<PendingCommit> {
  const [tree, headTree, others] = await Promise.all([
    store.withIndex('user', writeTree),
    headCommit(store.repository).then((head) => store.treeOf(head)),
    findOtherOrigins(store),
  ]);
  const origins = [headTree, ...others];
  const changes = await Promise.all(origins.map((origin) => store.changes(origin, tree)));
  const differing = changes.map((each) => new Set(each.map(({ path }) => path)));
  // Deleted files stay in, so that a rename is still seen as one.
  const deleted = new Set(changes.flat().flatMap(({ path, after }) => (after ? [] : path)));
  const isOwn = (path: string): boolean => differing.every((paths) => paths.has(path));
  const read = (origin: string): Promise<Reviewable> =>
    findReviewable(store, origin, tree, { ...filter, isNamed: (path) => isOwn(path) || deleted.has(path) });

  const [fromHead, ...fromOthers] = await Promise.all([read(headTree), ...others.map(read)]);
  const addedToOthers = fromOthers.map(addedLinesOf);
  const narrow = (files: readonly FileDiff[]): FileDiff[] =>
    files
      .filter(({ path }) => isOwn(path))
      .map((file) => ({
        ...file,
        patch: keepAddedLines(file.patch, (line) => addedToOthers.every((added) => added.get(file.path)?.has(line))),
      }));
  return {
    tree,
    unchosen: [],
    files: narrow(fromHead.files),
    unreviewedText: narrow(fromHead.unreviewedText),
    skipped: fromHead.skipped.filter(({ path }) => isOwn(path)),
    paths: fromHead.paths.filter(isOwn),
  };
}

/** The variable also reaches any other repository that a hook commits in, which has no such tree. */
async function findOtherOrigins({ repository: { gitDir, git } }: TreeStore): Promise<string[]> {
  const merged = readTextIfPresent(join(gitDir, 'MERGE_HEAD'))?.split('\n') ?? [];
  const ids = [...merged, process.env[REVIEWED_TREE_VARIABLE] ?? ''].filter(isObjectId);
  const trees = await Promise.all(ids.map((id) => git.resolve(`${id}^{tree}`)));
  return trees.flatMap((tree) => tree ?? []);
}

function addedLinesOf({ files, unreviewedText }: Reviewable): Map<string, Set<number>> {
  return new Map(
    [...files, ...unreviewedText].map(({ path, patch }) => [
      path,
      new Set(changedLines(patch).flatMap(({ kind, number }) => (kind === 'added' ? number : []))),
    ]),
  );
}
