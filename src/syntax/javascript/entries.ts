import { posix } from 'node:path';
import { isTestPath } from '../../model/path-kinds.ts';
import { unique } from '../../model/text.ts';
import type { Entry } from '../graph/survey.ts';
import { filesFor, isScript, matchStar, stemOf } from './files.ts';
import type { Package } from './packages.ts';

interface EntryPoints {
  entries: Entry[];
  /** Whether these are all the ways in. */
  areTold: boolean;
}

const BUILT =
  /^(dist(ribution)?([-_.].*)?|build|out(put)?|lib|es(m|\d*)|cjs|commonjs|umd|types|typings|_(esm|cjs|types))$/;
const SOURCE_FOLDERS = ['src', 'source', 'lib', '.'];
const FORMAT_SUFFIX = /(\.(min|esm?|cjs|umd|module|modern|browser|node|development|production))+$/;
const ASSET = /\.(json|s?css|less|wasm|node|html|svg|md|txt|vue|svelte|astro)$/;
// Mapped to itself, this keeps deep imports working, as they do without `exports`. It declares no API.
const OPEN_DOOR = /^\.\/((dist|build)\/)?\*$/;
// When a pattern opens more files than this, only the changed ones and the indexes are read.
const MOST_MATCHES = 300;

export function findEntryPoints(found: Package, files: ReadonlySet<string>, changed: readonly string[]): EntryPoints {
  const entryAt = (subpath: string, paths: string[]): Entry => ({
    key: `${found.folder}:${subpath}:`,
    name: posix.join(found.name, subpath),
    paths: unique(paths),
  });
  if (found.subpaths.size === 0) {
    const index = filesFor(posix.join(found.folder, 'index.js'), files);
    return { entries: index.length > 0 ? [entryAt('.', index)] : [], areTold: index.length > 0 || found.hasCommand };
  }
  const entries: Entry[] = [];
  let areTold = true;
  for (const [subpath, targets] of found.subpaths) {
    if (OPEN_DOOR.test(subpath) && targets.every((target) => target === subpath)) continue;
    const code = targets.filter((target) => !ASSET.test(target));
    if (subpath.includes('*')) {
      const matches = expandPattern(found, subpath, code, files);
      for (const [match, paths] of narrow(matches, changed)) entries.push(entryAt(match, paths));
      areTold &&= code.length === 0 || matches.length > 0;
    } else if (targets.length > 0) {
      const paths = findSources(found, subpath, code, files);
      entries.push(entryAt(subpath, paths));
      areTold &&= code.length === 0 || paths.length > 0 || subpath.endsWith('/');
    }
  }
  return { entries, areTold };
}

function findSources(found: Package, subpath: string, targets: string[], files: ReadonlySet<string>): string[] {
  const firstOf = (guesses: string[]): string[] =>
    guesses.map((guess) => filesFor(posix.join(found.folder, guess), files)).find(({ length }) => length > 0) ?? [];
  return targets.flatMap((target) => {
    const guesses = guessSources(found, target);
    const written = firstOf([target]);
    // A bundle is often named for the package, so the subpath is the last clue to its source.
    const isBundle = written.length === 0 || /^(\.\/)?(dist|build)\//.test(target);
    const bySubpath = isBundle ? SOURCE_FOLDERS.map((folder) => posix.join(folder, subpath)) : [];
    const source = firstOf([...guesses.filter((guess) => isBundle || guess.startsWith('src/')), ...bySubpath]);
    // A committed bundle lags behind its source, while a `lib` beside a `src` may be written by hand.
    return isBundle && source.length > 0 ? source : [...written, ...source];
  });
}

/** The stems that a built file could have come from, likeliest first. */
function guessSources({ outDirs, rootDirs }: Package, target: string): string[] {
  const stem = stemOf(posix.normalize(target));
  const parts = stem.split('/');
  const tails = outDirs
    .filter((folder) => stem.startsWith(`${folder}/`))
    .map((folder) => stem.slice(folder.length + 1));
  for (let cut = 1; cut < parts.length && BUILT.test(parts[cut - 1] ?? ''); cut += 1)
    tails.push(parts.slice(cut).join('/'));
  return unique([...tails, stem].flatMap((tail) => [tail, tail.replace(FORMAT_SUFFIX, '')])).flatMap((tail) =>
    [...rootDirs, ...SOURCE_FOLDERS].map((folder) => posix.join(folder, tail)),
  );
}

type Match = [subpath: string, paths: string[]];

function expandPattern(found: Package, pattern: string, targets: string[], files: ReadonlySet<string>): Match[] {
  const matchAll = (guess: string): [subpath: string, path: string][] => {
    const stem = posix.join(found.folder, guess);
    const [head = ''] = stem.split('*');
    return [...files]
      .filter((path) => path.startsWith(head) && isScript(path) && !isTestPath(path))
      .flatMap((path): [string, string][] => {
        const star = matchStar(stem, stemOf(path));
        return star === undefined ? [] : [[pattern.split('*').join(star), path]];
      });
  };
  const matches = new Map<string, string[]>();
  for (const target of targets) {
    const written = matchAll(stemOf(posix.normalize(target)));
    const guess =
      written.length > 0 ? undefined : guessSources(found, target).find((each) => matchAll(each).length > 0);
    for (const [subpath, path] of guess ? matchAll(guess) : written) {
      if (!isOverridden(found, pattern, subpath)) matches.set(subpath, [...(matches.get(subpath) ?? []), path]);
    }
  }
  return [...matches];
}

/** The most specific subpath wins, which is how `"./internal/*": null` closes a folder. */
function isOverridden({ subpaths }: Package, pattern: string, subpath: string): boolean {
  return [...subpaths.keys()].some(
    (other) =>
      other === subpath || (other.indexOf('*') > pattern.indexOf('*') && matchStar(other, subpath) !== undefined),
  );
}

function narrow(matches: Match[], changed: readonly string[]): Match[] {
  const isChanged = ([, paths]: Match): boolean => paths.some((path) => changed.includes(path));
  // Changed files are not counted, so that a fix cannot tip the count.
  if (matches.filter((match) => !isChanged(match)).length <= MOST_MATCHES) return matches;
  return matches.filter((match) => isChanged(match) || match[1].some((path) => stemOf(path).endsWith('/index')));
}
