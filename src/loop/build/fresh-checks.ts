import { join } from 'node:path';
import { checkOutFresh } from '../../git/fresh-checkout.ts';
import { lendDependencies } from '../../git/lend-dependencies.ts';
import { buildPlanOf } from '../../model/build-state.ts';
import type { CheckResult, PlannedCheck } from '../../model/check.ts';
import { listSome } from '../../model/text.ts';
import { makePrivateFolder } from '../../process/files.ts';
import { runStoredCheck } from '../checks/stored-check.ts';
import type { Run } from '../run.ts';
import { findOwnCode } from './own-work.ts';

/** Runs checks on exactly `tree`, away from the owner's files. Where the setup command fails, its result stands for all. */
export async function runInFreshCopy(
  run: Run,
  checks: readonly PlannedCheck[],
  at: { head: string | null; tree: string },
): Promise<{ results: CheckResult[]; isSetUp: boolean }> {
  const { setup } = buildPlanOf(run.state);
  const root = join(run.workDirectory, 'fresh');
  const logs = makePrivateFolder(join(run.workDirectory, 'checks', `fresh-${at.tree}`));
  const runOne = async (check: PlannedCheck, name: string): Promise<CheckResult> => ({
    ...(await runStoredCheck(run, check, root, join(logs, name))),
    isFresh: true,
  });
  run.emit({ type: 'checks-started', commands: [...(setup ? [setup] : []), ...checks.map((check) => check.run)] });
  await checkOutFresh(run.store, root, at);
  if (!setup) await lendDependencies(run.repository, root);
  const prepared = setup ? await runOne({ run: setup, isDoneWhen: false }, 'setup') : undefined;
  if (prepared && prepared.status !== 'green') {
    const output = `It did not run, since the setup command \`${setup}\` ${prepared.status === 'red' ? 'failed' : 'timed out'}:\n${prepared.output}`;
    const results = checks.map(({ run, cwd, isDoneWhen }) => ({
      run,
      cwd,
      isDoneWhen,
      status: prepared.status,
      isWithheld: prepared.isWithheld,
      isFresh: true,
      output,
    }));
    return { results, isSetUp: false };
  }
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) results.push(await runOne(check, String(index)));
  return { results, isSetUp: true };
}

export async function checkFreshStep(run: Run, checks: readonly PlannedCheck[]): Promise<void> {
  const { tree, snapshot } = run.frozen;
  if (!buildPlanOf(run.state).setup)
    run.note(
      `The checks ran in a fresh copy, away from your uncommitted ${listSome(findOwnCode(run))}. If they need more there than your installed packages, stash that or set a "setup" command.`,
    );
  const { results } = await runInFreshCopy(run, checks, { head: snapshot.head, tree });
  run.emit({ type: 'checked', tree, results, standings: {}, leftOut: [], rewritten: [], snapshot });
}
