import { readBytesIfPresent } from '../process/files.ts';
import { type IndexListing, listIndex } from './index-listing.ts';
import type { Git } from './run-git.ts';
import { quoted, type TreeStore } from './tree-store.ts';
import type { DirtyPath } from './worktree.ts';

/** All that a frozen tree is made from, but for the contents of the files. */
export interface Recipe {
  index: IndexListing;
  /** Every path that differs from the index. */
  dirty: readonly DirtyPath[];
  /** Staged paths that keep their content from HEAD. */
  reverted: readonly string[];
  taken: readonly DirtyPath[];
}

const byStore = new WeakMap<TreeStore, LastFreeze>();

/**
 * A run freezes the same working tree many times to see that it is unchanged. Each freeze still looks at every file,
 * and hashes those that it takes. It only spares git from working out again what follows from the same bytes.
 */
export class LastFreeze {
  private index?: { bytes: Buffer; conditions: string; listing: IndexListing };
  private made?: { index: IndexListing; steps: string; tree: string };

  private constructor(private readonly store: TreeStore) {}

  static of(store: TreeStore): LastFreeze {
    const last = byStore.get(store) ?? new LastFreeze(store);
    byStore.set(store, last);
    return last;
  }

  /** `git` is bound to the index `file`. Nothing is reused unless git's `settings` are known, and the same. */
  async listIndex(git: Git, file: string, headTree: string, settings?: readonly string[]): Promise<IndexListing> {
    // In a sparse checkout, what git lists of an index depends on which files are on disk.
    const isReusable = settings?.every((setting) => !setting.startsWith('core.sparsecheckout'));
    const bytes = isReusable ? readBytesIfPresent(file) : undefined;
    const conditions = JSON.stringify([headTree, settings]);
    if (bytes && this.index?.conditions === conditions && this.index.bytes.equals(bytes)) return this.index.listing;
    const listing = await listIndex(git, headTree);
    this.index = bytes && { bytes, conditions, listing };
    return listing;
  }

  /** The tree of this recipe. `make` is called unless that is shown to be the last one. */
  async treeFor(git: Git, recipe: Recipe, make: () => Promise<string>): Promise<string> {
    const { index, dirty, reverted, taken } = recipe;
    const steps = JSON.stringify([dirty.map(({ path }) => path), reverted, taken.map(stampOf)]);
    const last = this.made;
    if (last?.index === index && last.steps === steps && (await this.holds(git, last.tree, taken))) return last.tree;
    const tree = await make();
    this.made = { index, steps, tree };
    return tree;
  }

  /** Times can miss an edit, and know nothing of filters and attributes. So the files are converted and hashed again. */
  private async holds(git: Git, tree: string, taken: readonly DirtyPath[]): Promise<boolean> {
    const present = taken.filter(({ stats }) => stats);
    if (present.length === 0) return true;
    if (!present.every(({ stats }) => stats?.isFile())) return false;
    const input = present.map(({ path }) => `${quoted(path)}\n`).join('');
    const [{ exitCode, stdout }, entries] = await Promise.all([
      git.attempt(['hash-object', '-w', '--stdin-paths'], { input }),
      this.store.entries(tree),
    ]);
    return exitCode === 0 && stdout.toString() === present.map(({ path }) => `${entries.get(path)?.id}\n`).join('');
  }
}

function stampOf({ path, stats }: DirtyPath): unknown[] {
  return [path, stats?.ino, stats?.mode, stats?.size, stats?.mtimeMs, stats?.ctimeMs];
}
