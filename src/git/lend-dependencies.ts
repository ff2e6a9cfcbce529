import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { relativeInside } from '../model/paths.ts';
import { listIfPresent, lstatIfPresent } from '../process/files.ts';
import type { Repository } from './repository.ts';
import { findIgnored } from './worktree.ts';

const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv', 'vendor'];
/** They hold what was made from the user's code, and a check would write to them. */
const CACHES = ['.cache', '.tmp', '.vite', '.vite-temp', '.vitest'];
/** The folders in which a package manager puts links to a workspace's packages. */
const FOLDER_OF_LINKS = /^(\.bin|@.+)$/;

/** Links the user's installed, git-ignored dependencies into a fresh checkout, and returns their relative paths. */
export async function lendDependencies(repository: Repository, directory: string): Promise<string[]> {
  const places = { root: repository.root, checkout: resolve(directory) };
  const lent = await onlyIgnored(repository, findLacking(places, ''));
  for (const path of lent) {
    const [source, target] = [realpathSync(join(places.root, path)), join(places.checkout, path)];
    if (statSync(source).isDirectory()) mirror(places, source, target);
    else lendEntry(places, source, target);
  }
  return lent.toSorted();
}

interface Places {
  root: string;
  checkout: string;
}

/** What the user has and the checkout has not, in or under one of its folders. No link is followed on the way. */
function findLacking(places: Places, folder: string): string[] {
  const installed = join(places.root, folder);
  if (!lstatIfPresent(installed)?.isDirectory()) return [];
  const present = readdirSync(join(places.checkout, folder), { withFileTypes: true });
  // Part of such a folder can be tracked, with the rest installed beside it, as `vendor/bundle` is.
  const isPartlyTracked = DEPENDENCY_FOLDERS.includes(basename(folder));
  const lacking = (isPartlyTracked ? listIfPresent(installed) : DEPENDENCY_FOLDERS)
    .map((name) => join(folder, name))
    .filter((path) => existsSync(join(places.root, path)) && !lstatIfPresent(join(places.checkout, path)));
  const subfolders = present.filter((entry) => entry.isDirectory() && entry.name !== '.git');
  return [...lacking, ...subfolders.flatMap(({ name }) => findLacking(places, join(folder, name)))];
}

async function onlyIgnored(repository: Repository, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // A virtual environment ignores its own content, so a folder is asked about by a name inside it.
  const probes = new Map(
    paths.map((path) => [lstatSync(join(repository.root, path)).isDirectory() ? `${path}/any` : path, path]),
  );
  return [...(await findIgnored(repository, [...probes.keys()]))].flatMap((probe) => probes.get(probe) ?? []);
}

/** A real folder of links, so that what a check adds to it stays in the checkout. */
function mirror(places: Places, source: string, target: string): void {
  mkdirSync(target);
  for (const name of readdirSync(source))
    if (!CACHES.includes(name)) lendEntry(places, join(source, name), join(target, name));
}

function lendEntry(places: Places, source: string, target: string): void {
  const stats = lstatSync(source);
  if (stats.isSymbolicLink()) symlinkSync(redirected(places, resolve(dirname(source), readlinkSync(source))), target);
  else if (stats.isFile()) copyFileSync(source, target);
  else if (stats.isDirectory() && FOLDER_OF_LINKS.test(basename(source))) mirror(places, source, target);
  else symlinkSync(source, target);
}

/** Where the checkout lacks that code the link leads nowhere, which is better than to the user's version of it. */
function redirected({ root, checkout }: Places, destination: string): string {
  const inside = relativeInside(root, destination);
  return inside === undefined ? destination : join(checkout, inside);
}
