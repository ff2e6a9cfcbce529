import type { Breach, GateRule } from '../model/breach.ts';
import { isCompanionPath, isTestPath } from '../model/path-kinds.ts';
import { matchPaths, type PathMatcher } from '../model/paths.ts';

const COMPANION_LINES = 20;

export interface Scope {
  changedPaths: readonly string[];
  inScope: readonly string[];
  nonGoals: readonly string[];
  /** Paths that the user has let in since. They outrank the rest. */
  widenedBy: readonly string[];
  isExcluded: PathMatcher;
}

/**
 * The paths of a fix that lie outside the contract. Both maps give the lines changed at each path; `earlier` is the
 * run's fixes so far, which share the allowance for companions.
 */
export function judgeScope(
  fix: ReadonlyMap<string, number>,
  earlier: ReadonlyMap<string, number>,
  scope: Scope,
): Breach[] {
  const isListed = matchPaths(scope.inScope);
  const changed = new Set(scope.changedPaths);
  const widened = new Set(scope.widenedBy);
  const isOutside = (path: string): boolean =>
    !widened.has(path) && !changed.has(path) && !isListed(path) && !isTestPath(path);
  const companionLines = [...fix, ...earlier].reduce(
    (sum, [path, lines]) => sum + (isOutside(path) && isCompanionPath(path) ? lines : 0),
    0,
  );

  const rules: [GateRule, PathMatcher, string][] = [
    ['non-goal', matchPaths(scope.nonGoals), 'which the contract names as a non-goal'],
    ['excluded', scope.isExcluded, 'which --exclude leaves out'],
    ['outside', (path) => isOutside(path) && !isCompanionPath(path), "which is outside the contract's files"],
    [
      'companions',
      (path) => isOutside(path) && companionLines > COMPANION_LINES,
      `which takes docs outside the contract to ${companionLines} lines (${COMPANION_LINES} are allowed)`,
    ],
  ];
  return [...fix.keys()].flatMap((path) => {
    const [rule, , words] = (!widened.has(path) && rules.find(([, breaks]) => breaks(path))) || [];
    return rule ? { rule, path, reason: `touches ${path}, ${words}` } : [];
  });
}
