import { posix } from 'node:path';
import type { SourceTree } from '../../model/source-tree.ts';
import type { Locate } from '../graph/resolver.ts';
import { isInSideFolder } from '../graph/side-folders.ts';
import { type Entry, moduleReader, Survey } from '../graph/survey.ts';
import type { Language, Signature, Surface } from '../surface.ts';
import { VALUE } from '../surface.ts';
import { findEntryPoints } from './entries.ts';
import { filesFor, isDeclarationFile, isScript, matchStar, stemOf } from './files.ts';
import { readModule } from './module.ts';
import { foldersAbove, type Package, readPackages } from './packages.ts';

/** What these export is read by a tool, and imported by nobody. */
const TOOL_SETTINGS = /(^|\/)(\.[^/]+|[^/]+\.(config|conf|workspace|stories)\.\w+|(gulp|grunt)file\.\w+)$/i;

const read = moduleReader(readModule);

export const javascript: Language = {
  owns: (path) => isScript(path) || posix.basename(path) === 'package.json',
  surface,
};

async function surface(tree: SourceTree, paths: readonly string[]): Promise<Surface> {
  const packages = await readPackages(tree, paths);
  const survey = new Survey(tree, read);
  const locate = locateIn(tree.paths, packages);
  const found: Signature[][] = [];
  const told = new Set<Package | undefined>();
  // Outer packages are read too, since they can re-export the files of an inner one.
  for (const each of packages.values()) {
    const { entries, areTold } = findEntryPoints(each, tree.paths, paths);
    if (areTold) told.add(each);
    found.push(entries.map(({ key, name }) => ({ key, name, path: each.manifest, shape: VALUE })));
    found.push(await survey.signatures(entries, locate, each.folder));
  }
  const loose = paths
    .filter((path) => isScript(path) && tree.paths.has(path) && !told.has(nearestPackage(path, packages)))
    .filter((path) => !isTooling(path, nearestPackage(path, packages)))
    .map((path): Entry => ({ key: `${stemOf(path)}:`, name: 'module.exports', paths: filesFor(path, tree.paths) }));
  found.push(await survey.signatures(loose, locate, ''));
  return { signatures: found.flat(), unparsed: survey.brokenAmong(paths) };
}

function isTooling(path: string, home: Package | undefined): boolean {
  if (TOOL_SETTINGS.test(path)) return true;
  return home !== undefined && (isInSideFolder(path) || isInSideFolder(posix.relative(home.folder, path)));
}

function nearestPackage(path: string, packages: ReadonlyMap<string, Package>): Package | undefined {
  return packages.get(foldersAbove(path).find((folder) => packages.has(folder)) ?? '.');
}

function locateIn(files: ReadonlySet<string>, packages: ReadonlyMap<string, Package>): Locate {
  return (module, names, importer) => {
    const home = nearestPackage(importer, packages);
    const guesses = /^\.\.?(\/|$)/.test(module)
      ? [posix.join(posix.dirname(importer), module)]
      : (home?.aliases ?? []).flatMap(([pattern, targets]) => {
          const star = matchStar(pattern, module);
          return star === undefined
            ? []
            : targets.map((to) => posix.join(home?.folder ?? '.', to.split('*').join(star)));
        });
    const found = guesses.map((guess) => filesFor(guess, files)).find(({ length }) => length > 0);
    if (!found) return [];
    const paths = isDeclarationFile(importer) ? found.slice(-1) : found;
    // The default import of a CommonJS module is the module itself.
    return [{ paths, names }, ...(names[0] === 'default' ? [{ paths, names: names.slice(1) }] : [])];
  };
}
