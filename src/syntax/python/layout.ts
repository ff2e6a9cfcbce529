import { posix } from 'node:path';
import { isTestPath } from '../../model/path-kinds.ts';
import { parentsOf } from '../../model/paths.ts';
import type { SourceTree } from '../../model/source-tree.ts';
import { unique } from '../../model/text.ts';
import { isInSideFolder } from '../graph/side-folders.ts';
import { isPackageIndex } from './imports.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const TOOL_FILE = /^(setup|noxfile|fabfile|manage|versioneer|docs?\/(.+\/)?conf)\.py$/;
// Modules this near to a changed file are read in case they pass on its names. Indexes above it always are.
const MOST_NEIGHBOURS = 300;

export function isPython(path: string): boolean {
  return /\.pyi?$/.test(path);
}

/** A module's path without what tells a file from a package or a stub, so that those changes keep its identity. */
export function moduleStem(path: string): string {
  return path.replace(/(\/__init__)?\.pyi?$/, '');
}

/** The modules that users can import and that a change to `changed` could show in. */
export async function findPublicModules(tree: SourceTree, changed: readonly string[]): Promise<string[]> {
  const folders = unique(changed.flatMap((path) => ['.', ...parentsOf(path)]));
  const manifests = await tree.read(folders.flatMap((folder) => MANIFESTS.map((name) => posix.join(folder, name))));
  const sources = [...tree.paths].filter((path) => isPython(path) && !isTestPath(path));
  const settingsOf = (folder: string): string[] =>
    MANIFESTS.flatMap((name) => manifests.get(posix.join(folder, name)) ?? []);
  const projectOf = (path: string): string =>
    parentsOf(path).findLast((folder) => settingsOf(folder).length > 0) ?? '.';
  return unique(changed.map(projectOf)).flatMap((project) => {
    const prefix = project === '.' ? '' : `${project}/`;
    const inside = (paths: readonly string[]): string[] =>
      paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const files = inside(sources);
    const modules = files.filter(publicityIn(files, settingsOf(project), project));
    return nearTo(inside(changed.filter((path) => projectOf(path) === project)), modules).map((path) => prefix + path);
  });
}

/** Tells whether a file of a project, named from the project's folder, is a module that users import. */
function publicityIn(
  files: readonly string[],
  settings: readonly string[],
  project: string,
): (path: string) => boolean {
  const packages = new Set(files.filter(isPackageIndex).map((path) => posix.dirname(path)));
  const shipsPackages = [...packages].some((folder) => !isInSideFolder(`${folder}/`));
  const hasSourceFolder = settings.length > 0 && [...packages].some((folder) => folder.startsWith('src/'));
  const listed = settings.join('\n').match(/py[-_]modules\s*=\s*(\[[^\]]*|.*(\n[ \t]+.*)*)|\bname\s*=.*/g) ?? [];
  const named = new Set([...(listed.join(' ').replaceAll('-', '_').match(/\w+/g) ?? []), posix.basename(project)]);
  return (path) => {
    const parts = moduleStem(path).split('/');
    if (TOOL_FILE.test(path) || parts.some((part) => part.startsWith('_') && part !== '__init__')) return false;
    const isNamed = named.has(parts[0] ?? '');
    if (hasSourceFolder) return parts[0] === 'src' || isNamed;
    if (isInSideFolder(path) && !isNamed && (shipsPackages || settings.length > 0)) return false;
    const isInPackage = ['.', ...parentsOf(path)].some((folder) => packages.has(folder));
    const areTold = shipsPackages && settings.length > 0;
    return isInPackage || !areTold || parts[0] === 'src' || isNamed;
  };
}

function nearTo(changed: readonly string[], modules: readonly string[]): string[] {
  const changedStems = new Set(changed.map(moduleStem));
  // Changed files are not counted, so that a fix cannot tip the count.
  const sizes = new Map<string, number>();
  for (const path of modules.filter((module) => !changedStems.has(moduleStem(module)))) {
    for (const folder of ['.', ...parentsOf(path)]) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  }
  const above = new Set(changed.flatMap((path) => ['.', ...parentsOf(path)]));
  const isNear = (folder: string): boolean => above.has(folder) && (sizes.get(folder) ?? 0) <= MOST_NEIGHBOURS;
  return modules.filter(
    (path) =>
      changedStems.has(moduleStem(path)) ||
      (isPackageIndex(path) && above.has(posix.dirname(path))) ||
      ['.', ...parentsOf(path)].some(isNear),
  );
}
