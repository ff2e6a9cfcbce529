import { type TreeStore, writeTree } from './tree-store.ts';

/** A tree less some of the paths in its listing. A name that is not UTF-8 is listed with stand-ins, so it is removed by its bytes. */
export async function withoutPaths(store: TreeStore, tree: string, paths: ReadonlySet<string>): Promise<string> {
  if (![...paths].some((path) => path.includes('\ufffd')))
    return store.edit(tree, new Map([...paths].map((path) => [path, null])));
  // Latin-1 keeps every byte.
  const names = (await store.git.bytes(['ls-tree', '-r', '-z', '--name-only', '--full-tree', tree])).toString('latin1');
  const rows = names
    .split('\0')
    .filter((name) => paths.has(Buffer.from(name, 'latin1').toString('utf8')))
    .map((name) => `0 ${'0'.repeat(tree.length)}\t${name}\0`);
  return store.withIndex('empty', async (git) => {
    await git.bytes(['read-tree', '--no-sparse-checkout', tree]);
    await git.bytes(['update-index', '-z', '--index-info'], { input: Buffer.from(rows.join(''), 'latin1') });
    return writeTree(git);
  });
}
