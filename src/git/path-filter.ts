import type { Selection, SetAside } from '../model/change.ts';
import { matchPaths, type PathMatcher, parentsOf } from '../model/paths.ts';

/** Which paths a run may take in. */
export interface PathFilter {
  stagedOnly: boolean;
  isPrivate: PathMatcher;
  isExcluded: PathMatcher;
  /** Among the `-- PATH` arguments, or there are none. */
  isNamed: PathMatcher;
  wasIgnored: PathMatcher;
  isLeftOut: PathMatcher;
}

export function createPathFilter(
  selection: Selection,
  privateGlobs: readonly string[],
  setAside: SetAside,
): PathFilter {
  const matchesPrivateGlob = matchPaths(privateGlobs, { anywhere: true, ignoreCase: true });
  const privatePaths = new Set(setAside.private);
  const ignored = new Set(setAside.ignored);
  const leftOut = new Set(setAside.leftOut);
  return {
    stagedOnly: selection.source === 'staged',
    isPrivate: (path) => privatePaths.has(path) || matchesPrivateGlob(path),
    isExcluded: matchPaths(selection.exclude, { anywhere: true }),
    isNamed: selection.paths.length === 0 ? () => true : matchPaths(selection.paths.map((path) => `/${path}`)),
    wasIgnored: (path) => ignored.has(path) || parentsOf(path).some((folder) => ignored.has(`${folder}/`)),
    isLeftOut: (path) => leftOut.has(path),
  };
}

export function isChosen(filter: PathFilter, path: string): boolean {
  return filter.isNamed(path) && !filter.isExcluded(path);
}
