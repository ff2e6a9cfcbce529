import { join } from 'node:path';
import { runCheck } from '../../checks/run-check.ts';
import { listUntracked } from '../../git/freeze.ts';
import type { CheckResult } from '../../model/event.ts';
import { listSome } from '../../model/text.ts';
import { makePrivateFolder } from '../../process/files.ts';
import type { PlannedCheck } from '../next.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';

export async function checkStep(run: Run, checks: readonly PlannedCheck[]): Promise<void> {
  const { tree, snapshot } = run.frozen;
  const before = new Set((await requireUnchanged(run)).untracked);
  run.emit({ type: 'checks-started', commands: checks.map((check) => check.run) });
  const logs = makePrivateFolder(join(run.workDirectory, 'checks', tree));
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    results.push(
      await runCheck(check, {
        root: run.repository.root,
        logPrefix: join(logs, String(index)),
        signal: run.host.signal,
      }),
    );
  }
  const leftOut = (await listUntracked(run.store, snapshot.head, run.filter())).filter((path) => !before.has(path));
  run.emit({ type: 'checked', tree, results, leftOut });
  if (leftOut.length > 0)
    run.note(`These files appeared while the checks ran, and are left out: ${listSome(leftOut)}.`);
}
