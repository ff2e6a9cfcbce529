import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { parentsOf } from '../../model/paths.ts';
import type { SourceTree } from '../../model/source-tree.ts';
import { unique, withoutBom } from '../../model/text.ts';

export interface Library {
  /** Its identity: the folder of its manifest. */
  folder: string;
  root: string;
  /** In the 2015 edition an import starts at the crate's root. */
  importsFromRoot: boolean;
}

interface Crates {
  libraries: Library[];
  /** Source files whose crate cannot be told. */
  loose: string[];
  brokenManifests: string[];
}

const manifestSchema = z.object({
  package: z.object({ edition: z.unknown().optional() }).optional(),
  lib: z.object({ path: z.string().optional() }).optional(),
  bin: z.array(z.unknown()).optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

export function isManifestPath(path: string): boolean {
  return posix.basename(path) === 'Cargo.toml';
}

/** The libraries that `paths` may be part of. */
export async function findCrates(tree: SourceTree, paths: readonly string[]): Promise<Crates> {
  const homes = paths.map((path) => ({ path, manifestPath: nearest(tree, path, 'Cargo.toml') }));
  const texts = await tree.read(unique(homes.flatMap(({ manifestPath }) => manifestPath ?? [])));
  const manifests = new Map([...texts].map(([path, text]) => [path, parseManifest(text)]));
  const libraries = new Map<string, Library>();
  const loose: string[] = [];
  for (const { path, manifestPath } of homes) {
    const manifest = manifests.get(manifestPath ?? '');
    const folder = posix.dirname(manifestPath ?? '.');
    const declared = posix.join(folder, manifest?.lib?.path ?? 'src/lib.rs');
    if (manifestPath && tree.paths.has(declared)) {
      const importsFromRoot = (manifest?.package?.edition ?? '2015') === '2015';
      libraries.set(declared, { folder, root: declared, importsFromRoot });
    } else if (!isManifestPath(path) && !(manifestPath && isProgram(tree, folder, manifest))) {
      const root = nearest(tree, path, 'lib.rs');
      if (root)
        libraries.set(root, {
          folder: posix.dirname(root).replace(/\/src$|^src$/, '') || '.',
          root,
          importsFromRoot: true,
        });
      else if (!/(^|\/)((examples|benches|src\/bin)\/|build\.rs$)/.test(path)) loose.push(path);
    }
  }
  const brokenManifests = [...manifests].flatMap(([path, manifest]) => (manifest ? [] : path));
  return { libraries: [...libraries.values()], loose, brokenManifests };
}

function nearest(tree: SourceTree, path: string, fileName: string): string | undefined {
  const candidates = ['.', ...parentsOf(path)].map((folder) => posix.join(folder, fileName));
  return candidates.findLast((candidate) => tree.paths.has(candidate));
}

function parseManifest(text: string): Manifest | undefined {
  try {
    return manifestSchema.parse(parse(withoutBom(text)));
  } catch {
    return undefined;
  }
}

function isProgram(tree: SourceTree, folder: string, manifest: Manifest | undefined): boolean {
  if (manifest?.bin || tree.paths.has(posix.join(folder, 'src/main.rs'))) return true;
  const programs = posix.join(folder, 'src/bin/');
  return [...tree.paths].some((path) => path.startsWith(programs));
}
