import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isCredentialPath } from '../model/path-kinds.ts';
import { type PathMatcher, parentsOf, relativeInside } from '../model/paths.ts';
import { lstatIfPresent } from '../process/files.ts';
import { isVendorSetupPath } from './registry.ts';

const MAX_FILES = 1500;
const MAX_FILES_PER_PACKAGE = 400;
const MAX_FILE_BYTES = 256 * 1024;

const JAVASCRIPT_IMPORT =
  /\b(?:from|import|require)\s*(?:\(\s*)?['"]((?:@\w[\w.-]*\/)?\w[\w.-]*)(?![\w.-])[^'"\n:]*['"]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from|import)[ \t]+(\w+)/gm;
const SOURCE_FILE = /\.([cm]?[jt]sx?|pyi?)$|^package\.json$|^readme\.md$/i;

/**
 * The sources of the installed npm and Python packages that the changed files import, by a path that starts
 * with the package's name. They are copied, since a folder like node_modules can link back into the user's tree.
 */
export function* readDependencySources(
  root: string,
  changedFiles: ReadonlyMap<string, string>,
  isPrivate: PathMatcher,
): Generator<[string, Buffer]> {
  let room = MAX_FILES;
  for (const [name, folder] of findImportedPackages(root, changedFiles)) {
    const files = listSources(folder).slice(0, Math.min(room, MAX_FILES_PER_PACKAGE));
    room -= files.length;
    for (const file of files) {
      const inRepository = relativeInside(root, join(folder, file));
      if (inRepository === undefined || !isPrivate(inRepository))
        yield [join(name, file), readFileSync(join(folder, file))];
    }
  }
}

function findImportedPackages(root: string, changedFiles: ReadonlyMap<string, string>): Map<string, string> {
  const packages = new Map<string, string>();
  for (const [path, text] of changedFiles) {
    const isPython = /\.pyi?$/.test(path);
    if (!isPython && !/\.([cm]?[jt]sx?|vue|svelte)$/.test(path)) continue;
    const names = [...text.matchAll(isPython ? PYTHON_IMPORT : JAVASCRIPT_IMPORT)].map(([, name = '']) => name);
    if (names.every((name) => packages.has(name))) continue;
    const homes = ['', ...parentsOf(path)]
      .reverse()
      .flatMap((folder) => (isPython ? sitePackages(join(root, folder)) : join(root, folder, 'node_modules')));
    for (const name of names) {
      const found = homes.map((home) => join(home, name)).find((folder) => existsSync(folder));
      const real = found && realpathSync(found);
      // A workspace package is a link to the user's own code, which is in the copy if it may be read at all.
      if (real && /\/(node_modules|site-packages)\//.test(`/${relativeInside(root, real) ?? real}`))
        packages.set(name, real);
    }
  }
  return packages;
}

function sitePackages(folder: string): string[] {
  return ['.venv', 'venv']
    .map((environment) => join(folder, environment, 'lib'))
    .filter((lib) => lstatIfPresent(lib)?.isDirectory())
    .flatMap((lib) => readdirSync(lib).map((version) => join(lib, version, 'site-packages')));
}

/** Shallow files first, since entry points lie near the top. Links are never followed. */
function listSources(root: string): string[] {
  const files: string[] = [];
  const folders = lstatIfPresent(root)?.isDirectory() ? [''] : [];
  for (const folder of folders) {
    if (files.length >= MAX_FILES_PER_PACKAGE) break;
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name === 'node_modules' || isVendorSetupPath(path) || isCredentialPath(path)) continue;
      if (entry.isDirectory()) folders.push(path);
      else if (
        entry.isFile() &&
        SOURCE_FILE.test(entry.name) &&
        (lstatIfPresent(join(root, path))?.size ?? 0) <= MAX_FILE_BYTES
      )
        files.push(path);
    }
  }
  return files;
}
