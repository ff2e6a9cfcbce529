import { posix } from 'node:path';
import type { SourceTree } from '../model/source-tree.ts';

/** Reduces a file to its declarations, as plain data. */
export type Outliner<Outline> = (path: string, text: string) => Promise<Outline>;

/** The versions of a repository share nearly all their files, so the last outline of each path is kept. */
export function remembering<Outline>(outliner: Outliner<Outline>): Outliner<Outline> {
  const known = new Map<string, { text: string; outline: Promise<Outline> }>();
  return (path, text) => {
    const last = known.get(path);
    if (last?.text === text) return last.outline;
    const outline = outliner(path, text);
    known.set(path, { text, outline });
    return outline;
  };
}

/** The wanted files that share a folder with one of `paths`, outlined and grouped by folder. */
export async function outlineFolders<Outline>(
  tree: SourceTree,
  paths: readonly string[],
  isWanted: (path: string) => boolean,
  outliner: Outliner<Outline>,
): Promise<Map<string, Outline[]>> {
  const folders = new Map(paths.filter(isWanted).map((path): [string, Outline[]] => [posix.dirname(path), []]));
  const wanted = [...tree.paths].filter((path) => folders.has(posix.dirname(path)) && isWanted(path));
  for (const [path, text] of await tree.read(wanted.sort())) {
    folders.get(posix.dirname(path))?.push(await outliner(path, text));
  }
  return folders;
}
