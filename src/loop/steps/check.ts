import { join } from 'node:path';
import { containing } from '../../contract/sketch.ts';
import { applying, pathsOf } from '../../git/path-changes.ts';
import { type CheckResult, type CheckStandings, checkKey, type PlannedCheck } from '../../model/check.ts';
import { listSome } from '../../model/text.ts';
import { makePrivateFolder } from '../../process/files.ts';
import { plannedChecks, suspectsFor } from '../checks/check-plan.ts';
import { findRegularOutput, findTraces, leaveOutForGood, type Traces } from '../checks/check-traces.ts';
import { runStoredCheck } from '../checks/stored-check.ts';
import { recentRuns } from '../history/past-runs.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';

const RUNS_TO_SEARCH = 50;

export async function checkStep(run: Run, checks: readonly PlannedCheck[]): Promise<void> {
  const untracked = new Set((await requireUnchanged(run)).untracked);
  const before = { untracked: [...untracked], time: Date.now() };
  run.emit({ type: 'checks-started', commands: checks.map((check) => check.run), before });
  const logs = makePrivateFolder(join(run.workDirectory, 'checks', run.frozen.tree));
  const runAll = async (results: CheckResult[], suffix = ''): Promise<void> => {
    for (const [index, check] of checks.entries()) results.push(await runOne(run, check, join(logs, index + suffix)));
  };
  const results: CheckResult[] = [];
  let regular: string[] = [];
  try {
    await runAll(results);
    regular = await findRegularOutput(run, untracked, () => runAll([], '-repeated'));
  } finally {
    // An interrupted check has left its files behind too.
    await recordChecks(run, results, await findTraces(run, untracked), regular);
  }
}

/** One red run neither blames a fix nor excuses it: the check may be flaky. */
async function runOne(run: Run, check: PlannedCheck, logPrefix: string): Promise<CheckResult> {
  const { root } = run.repository;
  let result = await runStoredCheck(run, check, root, logPrefix);
  if (result.status === 'red' && (run.state.trial || suspectsFor(run.state, checkKey(check)).length > 0)) {
    result = await runStoredCheck(run, check, root, `${logPrefix}-again`);
    if (result.status === 'green') run.note(`The check \`${check.run}\` was red and then green on the same code.`);
  }
  return result;
}

/** Only a check that was never green, on code with no fix in it, is excused for being red. */
async function standingsAfter(run: Run, results: readonly CheckResult[]): Promise<CheckStandings> {
  const { fixes, checkStandings, trial } = run.state;
  // An edit made since a rollback may have brought the fixes back. Fixes that undo each other are as good as none.
  const { tree, unfixedTree } = run.frozen;
  const isUnfixed = fixes.length === 0 ? !trial || trial.tree === tree : tree === unfixedTree;
  const standings: CheckStandings = {};
  for (const result of results) {
    const key = checkKey(result);
    if (result.status === 'green') standings[key] = 'green';
    if (result.status !== 'red' || !isUnfixed || checkStandings[key] !== undefined) continue;
    const earlier = await findRunWithUncheckedFixes(run, key);
    standings[key] = earlier ? 'broken' : 'red-before';
    if (earlier) {
      run.note(
        `Run ${earlier} stopped before \`${result.run}\` had judged its fixes, which are in this change. \`lapping resume ${earlier}\` rolls them back if they are to blame.`,
      );
    }
  }
  return standings;
}

/** The last run that landed a fix or ran this check, if it left fixes behind that this check has not cleared. */
async function findRunWithUncheckedFixes(run: Run, key: string): Promise<string | undefined> {
  for (const { state } of recentRuns(run.repository.gitDir, RUNS_TO_SEARCH)) {
    if (state.run >= run.state.run || state.plan.preset !== 'finish') continue;
    if (state.fixes.length === 0 && state.checkStandings[key] === undefined) continue;
    const isUnchecked =
      plannedChecks(state).some((check) => checkKey(check) === key) && suspectsFor(state, key).length > 0;
    if (state.verdict === 'pass' || !isUnchecked) return undefined;
    return containing((await run.reviewable()).files)(state.sketches.at(-1) ?? []) ? state.run : undefined;
  }
  return undefined;
}

async function recordChecks(
  run: Run,
  results: CheckResult[],
  { leftOut, rewrites, hasMovedOtherwise }: Traces,
  regular: readonly string[],
): Promise<void> {
  const { tree, snapshot } = run.frozen;
  leaveOutForGood(run, leftOut);
  const output = rewrites.filter(({ path }) => regular.includes(path));
  // Any other rewrite pauses the run. The checks may have read it, so they have shown nothing about this tree.
  const shown = output.length === rewrites.length && !hasMovedOtherwise ? results : [];
  run.emit({
    type: 'checked',
    tree,
    results: shown,
    standings: await standingsAfter(run, shown),
    leftOut,
    rewritten: rewrites.map(({ path, after }) => ({
      path,
      id: after?.id ?? null,
      isRegular: regular.includes(path) || undefined,
    })),
    snapshot: { ...snapshot, tree: await run.store.edit(snapshot.tree, applying(output)) },
  });
  if (output.length > 0) run.note(`The checks rewrote ${listSome(pathsOf(output))} again; that is left uncommitted.`);
  if (leftOut.length > 0)
    run.note(`These files appeared while the checks ran, and are left out: ${listSome(leftOut)}.`);
}
