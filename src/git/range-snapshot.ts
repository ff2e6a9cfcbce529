import type { Snapshot } from '../model/change.ts';
import { abbreviate } from '../model/short-ids.ts';
import type { Freeze } from './freeze.ts';
import type { History } from './history.ts';
import type { PathFilter } from './path-filter.ts';
import { parseRange, resolveRangeEnd } from './range.ts';
import { takeSnapshot } from './snapshot.ts';
import type { TreeStore } from './tree-store.ts';

/**
 * The snapshot that a clean checkout of a range's last commit would give, whatever is checked out or edited.
 * `name` takes the place of the branch, by which a run's decisions are kept.
 */
export async function takeRangeSnapshot(
  store: TreeStore,
  history: History,
  filter: PathFilter,
  range: string,
  { name, earlier }: { name?: string; earlier?: Snapshot },
): Promise<{ snapshot: Snapshot; frozen: Freeze }> {
  const ends = parseRange(range);
  const head = await resolveRangeEnd(history, ends);
  const [tree, ref, { snapshot, frozen }] = await Promise.all([
    store.treeOf(head),
    store.git.lineIfAny(['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', ends.to]),
    // Nothing is taken from the working tree. It only tells which paths a sparse checkout lacks.
    takeSnapshot(store, { ...filter, isNamed: () => false }),
  ]);
  const local = ref === 'HEAD' ? null : /^refs\/heads\/(.+)$/.exec(ref ?? '')?.[1];
  const branch = name ?? (local !== undefined ? local : earlier ? earlier.branch : nameOfOthers(ref, head));
  const listing = { ...frozen.listing, staged: [], dirty: [] };
  return {
    snapshot: { ...snapshot, head, headTree: tree, tree, branch },
    frozen: { ...frozen, tree, headTree: tree, listing, untracked: [], setAside: [], unchosen: [] },
  };
}

/** No branch can have it. What was settled on one person's commits must not pass another's. */
function nameOfOthers(ref: string | null, head: string): string {
  const name = /^refs\/(?:remotes\/)?(.+)$/.exec(ref ?? '')?.[1];
  return name === undefined ? `commit ${abbreviate(head)}` : `ref ${name}`;
}
