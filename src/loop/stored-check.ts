import { runCheck } from '../checks/run-check.ts';
import type { CheckResult, PlannedCheck } from '../model/check.ts';
import { maskSecrets } from '../rules/mask.ts';
import { namesHiddenFile } from './build/telltale-output.ts';
import type { Run } from './run.ts';
import { unseal } from './run-secrets.ts';

/** Runs a check as it was typed, and gives a result that may be journalled: its command sealed, its output masked. */
export async function runStoredCheck(
  run: Run,
  check: PlannedCheck,
  root: string,
  logPrefix: string,
): Promise<CheckResult> {
  const withholds = (output: string): boolean =>
    run.state.plan.build !== undefined && namesHiddenFile(run, output, { root, cwd: check.cwd });
  const typed = { ...check, run: unseal(check.run, run.journal) };
  const result = await runCheck(typed, { root, logPrefix, withholds, signal: run.host.signal });
  return { ...result, run: check.run, output: await maskSecrets(result.output) };
}
