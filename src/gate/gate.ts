import { FILE_MODES } from '../model/change.ts';
import {
  isCompanionPath,
  isCredentialPath,
  isTestPath,
  isVendorSetupPath,
  SETTINGS_FILE,
} from '../model/path-kinds.ts';
import { matchPaths, type PathMatcher } from '../model/paths.ts';
import { listSome } from '../model/text.ts';

const COMPANION_LINES = 20;

/** One path of a fix, with what the repository says about it. A rename is its two paths. */
export interface TouchedPath {
  path: string;
  modeBefore: string | undefined;
  modeAfter: string | undefined;
  isIgnored: boolean;
  isPrivate: boolean;
  hasFilter: boolean;
  /** Tracked but withheld from the copy, or inside a submodule. */
  isOutOfReach: boolean;
  isEncodingDamaged: boolean;
}

/** Why no fix may touch a path, whatever the user widens. Undefined when the fix is admissible. */
export function refusalOf(paths: readonly TouchedPath[], steeringFiles: readonly string[]): string | undefined {
  for (const touched of paths) {
    const reason = whyRefused(touched, steeringFiles);
    if (reason) return `it touches ${touched.path}, ${reason}`;
  }
  return undefined;
}

function whyRefused(touched: TouchedPath, steeringFiles: readonly string[]): string | undefined {
  const { path, modeBefore, modeAfter } = touched;
  if (path.split('/').some((part) => ['', '.', '..'].includes(part)) || /[\0\uFFFD]/.test(path))
    return 'which is no path in the repository';
  if (/(^|\/)\.git(ignore|attributes|modules)?(\/|$)/i.test(path)) return 'which tells git what to store';
  if (path.toLowerCase() === SETTINGS_FILE || steeringFiles.includes(path)) return 'which steers lapping itself';
  if (isVendorSetupPath(path)) return 'which configures a coding agent';
  if (touched.isPrivate || (!modeBefore && isCredentialPath(path))) return 'which is private';
  if (touched.isIgnored && !modeBefore) return 'which is ignored';
  if (touched.hasFilter) return 'which goes through a git filter';
  if (touched.isOutOfReach || modeBefore === FILE_MODES.submodule)
    return 'which is not checked out, or was withheld from the fixer';
  if (modeBefore === FILE_MODES.symlink || modeAfter === FILE_MODES.symlink) return 'which is a symbolic link';
  return touched.isEncodingDamaged ? 'and damages its encoding' : undefined;
}

export interface Scope {
  changedPaths: readonly string[];
  inScope: readonly string[];
  nonGoals: readonly string[];
  /** Paths that the user has let in since. They outrank the rest. */
  widenedBy: readonly string[];
  isExcluded: PathMatcher;
}

export interface Stretch {
  paths: string[];
  reason: string;
}

/**
 * How a fix outgrows the contract's files, or undefined when it fits. `earlier` is the run's fixes
 * so far, which share the allowance for companions.
 */
export function stretchOf(
  fix: ReadonlyMap<string, number>,
  earlier: ReadonlyMap<string, number>,
  scope: Scope,
): Stretch | undefined {
  const isNonGoal = matchPaths(scope.nonGoals);
  const isListed = matchPaths(scope.inScope);
  const changed = new Set(scope.changedPaths);
  const isOutside = (path: string): boolean =>
    !scope.widenedBy.includes(path) && !changed.has(path) && !isListed(path) && !isTestPath(path);
  const companionLines = [...fix, ...earlier].reduce(
    (sum, [path, lines]) => sum + (isOutside(path) && isCompanionPath(path) ? lines : 0),
    0,
  );

  const rules: [PathMatcher, string][] = [
    [isNonGoal, 'which the contract names as a non-goal'],
    [scope.isExcluded, 'which --exclude leaves out'],
    [(path) => isOutside(path) && !isCompanionPath(path), "outside the contract's files"],
    [
      (path) => isOutside(path) && companionLines > COMPANION_LINES,
      `taking docs outside the contract to ${companionLines} lines (${COMPANION_LINES} are allowed)`,
    ],
  ];
  const remaining = new Set([...fix.keys()].filter((path) => !scope.widenedBy.includes(path)));
  const broken = rules.flatMap(([breaks, words]) => {
    const paths = [...remaining].filter((path) => breaks(path) && remaining.delete(path));
    return paths.length > 0 ? { paths, reason: `${listSome(paths)}, ${words}` } : [];
  });
  if (broken.length === 0) return undefined;
  return {
    paths: broken.flatMap(({ paths }) => paths),
    reason: `the fix touches ${broken.map(({ reason }) => reason).join('; and ')}`,
  };
}
