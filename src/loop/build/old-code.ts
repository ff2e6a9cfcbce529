import { applying, pathsOf } from '../../git/path-changes.ts';
import type { OldCodeTrial } from '../../model/build.ts';
import { buildPlanOf, nameOf, requireUnit } from '../../model/build-state.ts';
import { checkKey } from '../../model/check.ts';
import { isCompanionPath, isTestPath } from '../../model/path-kinds.ts';
import { currentChecks } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { plannedChecks } from '../checks/check-plan.ts';
import type { Run } from '../run.ts';
import { runInFreshCopy } from './fresh-checks.ts';

type Found = Omit<OldCodeTrial, 'tree'>;

/** A test that passes without the fix shows nothing about the bug. */
export async function tryOldCodeStep(run: Run): Promise<void> {
  const trial = { ...(await tryOldCode(run)), tree: run.frozen.tree };
  if (trial.outcome === 'untried') run.note(`${nameOf(requireUnit(run.state))}: ${trial.text}`);
  run.emit({ type: 'old-code-tried', trial });
}

function untried(why: string): Found {
  return { outcome: 'untried', text: `Its tests were not run against the old code: ${why}.` };
}

async function tryOldCode(run: Run): Promise<Found> {
  const { store, state } = run;
  const { tree, snapshot, change } = run.frozen;
  const { baseTree } = requireUnit(state);
  const { setup } = buildPlanOf(state);
  const changes = await store.changes(baseTree, tree);
  const tests = changes.filter(({ path }) => isTestPath(path));
  const code = pathsOf(changes).filter((path) => !isTestPath(path) && !isCompanionPath(path));
  const ran = new Set(currentChecks(state).map(checkKey));
  const checks = plannedChecks(state).filter((check) => ran.has(checkKey(check)));
  if (checks.length === 0) return untried('no check is set for these files');
  if (code.length === 0) return untried('it changes only tests and docs');
  if (tests.length === 0 && code.some((path) => path.endsWith('.rs')))
    return untried('Rust tests in the same file as the code cannot be taken apart from it');

  // Without a setup command the copy may lack something, and would then fail with any code.
  const control =
    setup || currentChecks(state).every(({ isFresh }) => isFresh)
      ? undefined
      : await runInFreshCopy(run, checks, { head: snapshot.head, tree });
  const broken = control?.results.find(({ status }) => status !== 'green');
  if (broken)
    return untried(`\`${broken.run}\` fails in a fresh copy even with the fix, so the settings need a "setup" command`);
  const old = await runInFreshCopy(run, checks, {
    head: change.base,
    tree: await store.edit(baseTree, applying(tests)),
  });
  if (!old.isSetUp) return untried('the setup command fails there');
  const failing = old.results.find(({ status }) => status !== 'green');
  if (failing)
    return {
      outcome: 'fails',
      text: `With this step's tests, \`${failing.run}\` fails on the old code, as it should.`,
    };
  const which =
    tests.length > 0 ? `Its tests (${listSome(pathsOf(tests))}) pass` : 'It adds no test, and the checks pass';
  return {
    outcome: 'passes',
    text: `${which} on the old code too, so nothing shows the bug. Add a test that fails without the fix.`,
  };
}
