import { isRegularFile } from '../model/change.ts';
import type { SourceTree } from '../model/source-tree.ts';
import type { TreeStore } from './tree-store.ts';

/** Lends a tree to the gate's rules. `absent` paths are left out, since a partial clone may not have their content. */
export async function openSourceTree(
  store: TreeStore,
  tree: string,
  absent: ReadonlySet<string> = new Set(),
): Promise<SourceTree> {
  const entries = [...(await store.entries(tree))];
  const paths = new Set(entries.flatMap(([path, entry]) => (isRegularFile(entry) && !absent.has(path) ? path : [])));
  const known = new Map<string, string>();
  return {
    paths,
    async read(wanted) {
      const held = wanted.filter((path) => paths.has(path));
      const missing = held.filter((path) => !known.has(path));
      for (const [path, text] of await store.readTexts(tree, missing)) known.set(path, text);
      return new Map(held.map((path) => [path, known.get(path) ?? '']));
    },
  };
}
