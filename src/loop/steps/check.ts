import { join } from 'node:path';
import { runCheck } from '../../checks/run-check.ts';
import { containing } from '../../contract/sketch.ts';
import { freeze, listUntracked } from '../../git/freeze.ts';
import { headCommit } from '../../git/repository.ts';
import { applying, pathsOf } from '../../git/tree-store.ts';
import { remember } from '../../journal/memory.ts';
import { type CheckResult, type CheckStandings, checkKey, type PlannedCheck } from '../../model/check.ts';
import { isCompanionPath, isSourcePath } from '../../model/path-kinds.ts';
import { listSome } from '../../model/text.ts';
import { lstatIfPresent, makePrivateFolder } from '../../process/files.ts';
import { maskSecrets } from '../../rules/mask.ts';
import { plannedChecks, suspectsFor } from '../check-plan.ts';
import { recentRuns } from '../past-runs.ts';
import type { Run } from '../run.ts';
import { unseal } from '../run-secrets.ts';
import { requireUnchanged } from './compare.ts';

const RUNS_TO_SEARCH = 50;
// When a killed run's check came to an end is not known. What was written this long after it began is the user's.
const KILLED_CHECK_MS = 60 * 60 * 1000;

export async function checkStep(run: Run, checks: readonly PlannedCheck[]): Promise<void> {
  const untracked = new Set((await requireUnchanged(run)).untracked);
  const before = { untracked: [...untracked], time: Date.now() };
  run.emit({ type: 'checks-started', commands: checks.map((check) => check.run), before });
  const logs = makePrivateFolder(join(run.workDirectory, 'checks', run.frozen.tree));
  const results: CheckResult[] = [];
  try {
    for (const [index, check] of checks.entries()) results.push(await runOne(run, check, join(logs, String(index))));
  } finally {
    // An interrupted check has left its files behind too.
    await recordChecks(run, results, untracked);
  }
}

/** One red run neither blames a fix nor excuses it: the check may be flaky. */
async function runOne(run: Run, check: PlannedCheck, logPrefix: string): Promise<CheckResult> {
  const place = { root: run.repository.root, signal: run.host.signal };
  const typed = { ...check, run: unseal(check.run, run.journal) };
  let result = await runCheck(typed, { ...place, logPrefix });
  if (result.status === 'red' && (run.state.trial || suspectsFor(run.state, checkKey(check)).length > 0)) {
    result = await runCheck(typed, { ...place, logPrefix: `${logPrefix}-again` });
    if (result.status === 'green') run.note(`The check \`${check.run}\` was red and then green on the same code.`);
  }
  return { ...result, run: check.run, output: await maskSecrets(result.output) };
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

/** After a kill during the checks: what they wrote must not be taken for the user's change. */
export async function recordKilledChecks(run: Run): Promise<void> {
  const { checking } = run.state;
  if (!checking) return;
  const { tree, snapshot } = run.frozen;
  const writtenAt = (path: string): number => lstatIfPresent(join(run.repository.root, path))?.ctimeMs ?? 0;
  const appeared = await findAppeared(run, await headCommit(run.repository), new Set(checking.untracked));
  const leftOut = appeared.filter((path) => writtenAt(path) < checking.time + KILLED_CHECK_MS);
  leaveOutForGood(run, leftOut);
  run.emit({ type: 'checked', tree, results: [], standings: {}, leftOut, rewritten: [], snapshot });
  if (leftOut.length > 0) {
    run.note(
      `These files appeared after the killed run began its checks, and are left out: ${listSome(leftOut)}. \`git add\` those that are yours.`,
    );
  }
}

async function findAppeared(run: Run, head: string | null, before: ReadonlySet<string>): Promise<string[]> {
  return (await listUntracked(run.store, head, run.filter())).filter((path) => !before.has(path));
}

/** New source or prose may be the user's, written meanwhile, so the next run considers it afresh. */
function leaveOutForGood(run: Run, paths: readonly string[]): void {
  const output = paths.filter((path) => !isSourcePath(path) && !isCompanionPath(path));
  remember(run.repository.gitDir, 'untrackedDeclined', output);
}

async function recordChecks(run: Run, results: CheckResult[], untrackedBefore: ReadonlySet<string>): Promise<void> {
  const { tree, snapshot, setAside } = run.frozen;
  const leftOut = await findAppeared(run, snapshot.head, untrackedBefore);
  leaveOutForGood(run, leftOut);
  const now = await freeze(
    run.store,
    snapshot.head,
    run.filter({ ...setAside, leftOut: [...setAside.leftOut, ...leftOut] }),
  );
  const rewrites = await run.store.changes(snapshot.tree, now.tree);
  // A rewrite pauses the run, unless all that it replaces is a check's own output, as with a time stamp.
  const again = rewrites.filter(({ path, before }) =>
    run.state.rewrittenByChecks.some((output) => output.path === path && output.id === before?.id),
  );
  run.emit({
    type: 'checked',
    tree,
    results,
    standings: await standingsAfter(run, results),
    leftOut,
    rewritten: rewrites.map(({ path, after }) => ({ path, id: after?.id ?? null })),
    snapshot: { ...snapshot, tree: await run.store.edit(snapshot.tree, applying(again)) },
  });
  if (again.length > 0) run.note(`The checks rewrote ${listSome(pathsOf(again))} again; that is left uncommitted.`);
  if (leftOut.length > 0)
    run.note(`These files appeared while the checks ran, and are left out: ${listSome(leftOut)}.`);
}
