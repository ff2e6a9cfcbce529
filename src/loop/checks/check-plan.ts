import { checksIn } from '../../contract/done-when.ts';
import { type CheckResult, checkKey, type PlannedCheck } from '../../model/check.ts';
import { matchPaths } from '../../model/paths.ts';
import { currentChecks, fixedPaths, type LandedFix, type RunState } from '../../model/state.ts';

/** The checks of the settings and of Done when. A command that is in both runs once, with the options of both. */
export function plannedChecks({ plan, contract }: RunState): PlannedCheck[] {
  const planned = new Map<string, PlannedCheck>();
  for (const check of plan.checks) {
    const twin = planned.get(checkKey(check));
    const paths = twin ? twin.paths && check.paths && [...twin.paths, ...check.paths] : check.paths;
    planned.set(checkKey(check), { ...check, ...twin, paths, isDoneWhen: false });
  }
  for (const check of contract ? checksIn(contract.terms) : []) {
    // The settings' paths must not excuse what the contract demands.
    planned.set(checkKey(check), { ...planned.get(checkKey(check)), paths: undefined, ...check, isDoneWhen: true });
  }
  return [...planned.values()];
}

export function resultAt(state: RunState, tree: string | undefined, key: string): CheckResult | undefined {
  return state.checks[tree ?? '']?.find((result) => checkKey(result) === key);
}

/** Results are kept by tree, so no check runs twice on the same code. */
function notYetRun(state: RunState, isWanted: (check: PlannedCheck) => boolean): PlannedCheck[] {
  return plannedChecks(state).filter(
    (check) => isWanted(check) && !resultAt(state, state.frozen?.tree, checkKey(check)),
  );
}

function covers({ paths }: PlannedCheck, touched: readonly string[]): boolean {
  return !paths || touched.some(matchPaths(paths));
}

export function checksAfterLanding(state: RunState): PlannedCheck[] {
  const fix = state.fixes.at(-1);
  if (!fix) return [];
  return notYetRun(
    state,
    (check) => state.watchedChecks.includes(checkKey(check)) || (check.when !== 'final' && covers(check, fix.paths)),
  );
}

export function checksAtEnd(state: RunState): PlannedCheck[] {
  const touched = [...(state.frozen?.change.paths ?? []), ...fixedPaths(state)];
  return notYetRun(state, (check) => covers(check, touched));
}

/** A person's edit cannot be rolled back to see how things stood without it, so that is looked at beforehand. */
export function checksBeforeHandOver(state: RunState): PlannedCheck[] {
  const touched = state.frozen?.change.paths ?? [];
  return notYetRun(state, (check) => check.when !== 'final' && covers(check, touched));
}

export function checksInTrial(state: RunState): PlannedCheck[] {
  const keys = state.trial?.red.map(checkKey) ?? [];
  return notYetRun(state, (check) => keys.includes(checkKey(check)));
}

/** The fixes that have landed since a check was last green. None when its being red is accounted for. */
export function suspectsFor(state: RunState, key: string): LandedFix[] {
  if ((state.checkStandings[key] ?? 'green') !== 'green') return [];
  const isGreenAt = (tree: string): boolean => resultAt(state, tree, key)?.status === 'green';
  const { fixes } = state;
  return fixes.slice(
    Math.max(
      fixes.findLastIndex(({ to }) => isGreenAt(to)) + 1,
      fixes.findLastIndex(({ from }) => isGreenAt(from)),
    ),
  );
}

/** The red or hung checks that fixes may be to blame for, and those fixes. Checks with older suspects get their turn later. */
export function findSuspicion(state: RunState): { red: CheckResult[]; fixes: LandedFix[] } | undefined {
  const suspicions = (state.checks[state.frozen?.tree ?? ''] ?? [])
    .filter(({ status }) => status !== 'green')
    .map((result) => ({ result, fixes: suspectsFor(state, checkKey(result)) }))
    .filter(({ fixes }) => fixes.length > 0);
  const fewest = Math.min(...suspicions.map(({ fixes }) => fixes.length));
  const nearest = suspicions.filter(({ fixes }) => fixes.length === fewest);
  return nearest[0] && { red: nearest.map(({ result }) => result), fixes: nearest[0].fixes };
}

export function isNewlyRed(state: RunState): boolean {
  return currentChecks(state).some(({ status, wasRedBefore }) => status === 'red' && !wasRedBefore);
}
