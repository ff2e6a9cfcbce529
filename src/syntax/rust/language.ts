import type { SourceTree } from '../../model/source-tree.ts';
import type { Language, Surface } from '../surface.ts';
import { findCrates, isManifestPath, type Library } from './crates.ts';
import { loadModules } from './modules.ts';
import { Names } from './names.ts';
import { Reach } from './reach.ts';

export const rust: Language = {
  owns: (path) => path.endsWith('.rs') || isManifestPath(path),
  async surface(tree, paths) {
    const { libraries, loose, brokenManifests } = await findCrates(tree, paths);
    const surfaces: Surface[] = [];
    for (const library of libraries) surfaces.push(await surfaceOf(tree, library, false));
    for (const [path, text] of await tree.read(loose)) {
      const alone: SourceTree = { paths: new Set([path]), read: async () => new Map([[path, text]]) };
      surfaces.push(await surfaceOf(alone, { folder: path, root: path, importsFromRoot: false }, true));
    }
    return {
      signatures: surfaces.flatMap(({ signatures }) => signatures),
      unparsed: [...brokenManifests, ...surfaces.flatMap(({ unparsed }) => unparsed)].filter((path) =>
        paths.includes(path),
      ),
    };
  },
};

async function surfaceOf(tree: SourceTree, library: Library, isEverythingOpen: boolean): Promise<Surface> {
  const loaded = await loadModules(tree, library.root);
  if (!loaded) return { signatures: [], unparsed: [] };
  const reach = new Reach(library.folder, new Names(loaded, library.importsFromRoot));
  return { signatures: reach.signaturesOf(loaded, isEverythingOpen), unparsed: loaded.unparsed };
}
