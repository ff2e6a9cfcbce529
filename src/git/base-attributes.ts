import { posix } from 'node:path';
import { parentsOf } from '../model/paths.ts';
import { unique } from '../model/text.ts';
import { freezeFiles } from './freeze.ts';
import type { History } from './history.ts';
import { findRangeEdits, type ReviewedCommits } from './range-edits.ts';
import type { TreeStore } from './tree-store.ts';

const ATTRIBUTES_FILE = '.gitattributes';

/**
 * A tree of the attribute files that govern the reviewed paths, with the base's in place of the author's, who could
 * otherwise mark any file as generated. Undefined where the working tree's will do.
 */
export async function attributesWithoutRange(
  store: TreeStore,
  history: History,
  commits: ReviewedCommits,
): Promise<{ tree: string; taken: string[] } | undefined> {
  const isAttributes = (path: string): boolean => posix.basename(path).toLowerCase() === ATTRIBUTES_FILE;
  const { inCheckout } = await findRangeEdits(store, history, commits, isAttributes);
  if (inCheckout.size === 0) return undefined;
  const folders = unique((await store.changedPaths(commits.fork, commits.head)).flatMap(parentsOf));
  const files = ['.', ...folders].map((folder) => posix.join(folder, ATTRIBUTES_FILE));
  // The file system may ignore case.
  const theirs = new Set([...inCheckout.keys()].map((path) => path.toLowerCase()));
  const own = await freezeFiles(
    store,
    files.filter((file) => !theirs.has(file.toLowerCase())),
  );
  const entries = [...Object.entries(own), ...inCheckout].filter(([, entry]) => entry !== null);
  return { tree: await store.edit(store.emptyTree, new Map(entries)), taken: [...inCheckout.keys()] };
}
