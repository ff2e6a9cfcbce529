import { sketchOf } from '../../contract/sketch.ts';
import type { Base } from '../../git/base.ts';
import type { Freeze } from '../../git/freeze.ts';
import { isChosen } from '../../git/path-filter.ts';
import type { ChangeSet, Mode, SetAside, SkippedFile, Snapshot } from '../../model/change.ts';
import { count } from '../../model/text.ts';
import type { Run } from '../run.ts';

interface Facts {
  base: Base;
  mode: Mode;
  tree: string;
  snapshot: Snapshot;
  frozen: Freeze;
  setAside: SetAside;
  dirtySubmodules: string[];
}

/** What a run covers, and what it has to leave aside. */
export async function describeChange(
  run: Run,
  { base, mode, tree, snapshot, frozen, setAside, dirtySubmodules }: Facts,
): Promise<ChangeSet> {
  const filter = run.filter(setAside);
  const [reviewable, commits, uncommitted] = await Promise.all([
    run.reviewable(base.commit, tree, setAside),
    run.history.commits(base.commit, snapshot.head),
    run.store.changedPaths(snapshot.headTree, tree),
    // The secret scan needs it next, and there is a core to spare now.
    tree === snapshot.headTree && base.commit === snapshot.head ? undefined : run.store.entries(tree),
  ]);
  const accountedFor = new Set([...uncommitted, ...frozen.unchosen, ...frozen.setAside.map(({ path }) => path)]);
  // Each of these leaves a tree equal to HEAD's, and yet is work that nobody has reviewed.
  const unseen: SkippedFile[] = [
    ...dirtySubmodules
      .filter((path) => !filter.stagedOnly && isChosen(filter, path))
      .map((path) => ({ path, reason: 'dirty-submodule' as const })),
    ...frozen.listing.staged
      .filter(({ path }) => !accountedFor.has(path))
      .map(({ path }) => ({ path, reason: 'index-only' as const })),
  ];
  const untrackedPaths = new Set(frozen.listing.dirty.flatMap(({ path, isUntracked }) => (isUntracked ? path : [])));
  const skipped = [...reviewable.skipped, ...frozen.setAside, ...unseen];
  const hasPrivateChange = skipped.some(
    ({ path, reason }) => reason === 'private' && !untrackedPaths.has(path) && isChosen(filter, path),
  );

  const edited = uncommitted.length - frozen.untracked.length;
  const coverage = [
    ...(commits.length > 0 ? [count(commits.length, 'commit')] : []),
    ...(edited > 0 ? [count(edited, filter.stagedOnly ? 'staged file' : 'edited file')] : []),
    ...(frozen.untracked.length > 0 ? [`${frozen.untracked.length} untracked`] : []),
  ];
  const { pullRequest } = run.state.plan.selection;
  return {
    mode,
    base: base.commit,
    baseName: base.name,
    commits: commits.map(({ id }) => id),
    coverage: `${coverage.join(', ') || 'nothing'}${pullRequest ? ` of ${pullRequest.name}` : ''}`,
    paths: reviewable.paths,
    files: reviewable.files.map(({ path }) => path),
    skipped: [...new Map(skipped.map((file) => [`${file.reason} ${file.path}`, file])).values()],
    isEmpty: reviewable.paths.length === 0 && unseen.length === 0 && !hasPrivateChange,
    sketch: sketchOf(reviewable.files),
  };
}
