import { join } from 'node:path';
import { runCheck } from '../../checks/run-check.ts';
import { freeze, listUntracked } from '../../git/freeze.ts';
import { applying, pathsOf } from '../../git/tree-store.ts';
import { remember } from '../../journal/memory.ts';
import { type CheckResult, type CheckStandings, checkKey, type PlannedCheck } from '../../model/check.ts';
import { isCompanionPath, isSourcePath } from '../../model/path-kinds.ts';
import type { RunState } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { makePrivateFolder } from '../../process/files.ts';
import { maskSecrets } from '../../rules/secrets.ts';
import { suspectsFor } from '../check-plan.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';

export async function checkStep(run: Run, checks: readonly PlannedCheck[]): Promise<void> {
  const untracked = new Set((await requireUnchanged(run)).untracked);
  run.emit({ type: 'checks-started', commands: checks.map((check) => check.run) });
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
  let result = await runCheck(check, { ...place, logPrefix });
  if (result.status === 'red' && (run.state.trial || suspectsFor(run.state, checkKey(check)).length > 0)) {
    result = await runCheck(check, { ...place, logPrefix: `${logPrefix}-again` });
    if (result.status === 'green') run.note(`The check \`${check.run}\` was red and then green on the same code.`);
  }
  return { ...result, output: await maskSecrets(result.output) };
}

/** Only a check that was never green, on code with no fix in it, is excused for being red. */
function standingsAfter({ fixes, checkStandings }: RunState, results: readonly CheckResult[]): CheckStandings {
  const standings: CheckStandings = {};
  for (const result of results) {
    const key = checkKey(result);
    if (result.status === 'green') standings[key] = 'green';
    else if (result.status === 'red' && fixes.length === 0 && checkStandings[key] === undefined)
      standings[key] = 'red-before';
  }
  return standings;
}

async function recordChecks(run: Run, results: CheckResult[], untrackedBefore: ReadonlySet<string>): Promise<void> {
  const { tree, snapshot, setAside } = run.frozen;
  const leftOut = (await listUntracked(run.store, snapshot.head, run.filter())).filter(
    (path) => !untrackedBefore.has(path),
  );
  // New source or prose may be the user's, written meanwhile, so the next run considers it afresh.
  remember(
    run.repository.gitDir,
    'untrackedDeclined',
    leftOut.filter((path) => !isSourcePath(path) && !isCompanionPath(path)),
  );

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
    standings: standingsAfter(run.state, results),
    leftOut,
    rewritten: rewrites.map(({ path, after }) => ({ path, id: after?.id ?? null })),
    snapshot: { ...snapshot, tree: await run.store.edit(snapshot.tree, applying(again)) },
  });
  if (again.length > 0) run.note(`The checks rewrote ${listSome(pathsOf(again))} again; that is left uncommitted.`);
  if (leftOut.length > 0)
    run.note(`These files appeared while the checks ran, and are left out: ${listSome(leftOut)}.`);
}
