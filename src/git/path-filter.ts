import type { Selection, SetAside } from '../model/change.ts';
import { isWithin, matchPaths, matchPrivate, type PathMatcher, parentsOf } from '../model/paths.ts';

/** Which paths a run may take in. */
export interface PathFilter {
  stagedOnly: boolean;
  isPrivate: PathMatcher;
  isExcluded: PathMatcher;
  /** Among the `-- PATH` arguments, or there are none. */
  isNamed: PathMatcher;
  wasIgnored: PathMatcher;
  isLeftOut: PathMatcher;
  /** The tree whose attributes mark generated files, if not the working tree. */
  attributes?: string;
}

export function createPathFilter(
  selection: Selection,
  privateGlobs: readonly string[],
  setAside: SetAside,
): PathFilter {
  const matchesPrivateGlob = matchPrivate(privateGlobs);
  const privatePaths = new Set(setAside.private);
  const ignored = new Set(setAside.ignored);
  const leftOut = new Set(setAside.leftOut);
  const ownWork = new Set(setAside.ownWork);
  const isNamed = selection.paths.length === 0 ? () => true : matchNamed(selection.paths);
  return {
    stagedOnly: selection.source === 'staged',
    isPrivate: (path) => privatePaths.has(path) || matchesPrivateGlob(path),
    isExcluded: matchPaths(selection.exclude, { anywhere: true }),
    isNamed: (path) => isNamed(path) && !ownWork.has(path),
    wasIgnored: (path) => ignored.has(path) || parentsOf(path).some((folder) => ignored.has(`${folder}/`)),
    isLeftOut: (path) => leftOut.has(path),
    attributes: setAside.attributes,
  };
}

/** Brackets alone make no glob: naming `[id].tsx` must not also commit `i.tsx`. */
export function matchNamed(paths: readonly string[]): PathMatcher {
  const isGlob = (path: string): boolean => path === '.' || /[*?{\\]/.test(path);
  const matchesGlob = matchPaths(paths.filter(isGlob).map((path) => `/${path}`));
  return (path) => paths.some((named) => isWithin(path, named)) || matchesGlob(path);
}

export function isChosen(filter: PathFilter, path: string): boolean {
  return filter.isNamed(path) && !filter.isExcluded(path);
}
