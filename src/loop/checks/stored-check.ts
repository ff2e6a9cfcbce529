import { runCheck } from '../../checks/run-check.ts';
import type { CheckResult, PlannedCheck } from '../../model/check.ts';
import { maskSecrets } from '../../rules/mask.ts';
import type { Run } from '../run.ts';
import { unseal } from '../run-secrets.ts';
import { namesHiddenFile } from './telltale-output.ts';

/** Runs a check as it was typed, and gives a result that may be journalled: its command sealed, its output masked. */
export async function runStoredCheck(
  run: Run,
  check: PlannedCheck,
  root: string,
  logPrefix: string,
): Promise<CheckResult> {
  const withholds = (output: string): boolean => namesHiddenFile(run, output, { root, cwd: check.cwd });
  const typed = { ...check, run: unseal(check.run, run.journal) };
  const result = await runCheck(typed, { root, logPrefix, withholds, signal: run.host.signal });
  return { ...result, run: check.run, output: await maskSecrets(result.output) };
}
