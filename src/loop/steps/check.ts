import { join } from 'node:path';
import { runCheck } from '../../checks/run-check.ts';
import { freeze, listUntracked } from '../../git/freeze.ts';
import { applying, pathsOf } from '../../git/tree-store.ts';
import { remember } from '../../journal/memory.ts';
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
  remember(run.repository.gitDir, 'untrackedDeclined', leftOut);

  const { setAside } = run.frozen;
  const now = await freeze(
    run.store,
    snapshot.head,
    run.filter({ ...setAside, leftOut: [...setAside.leftOut, ...leftOut] }),
  );
  const rewrites = await run.store.changes(snapshot.tree, now.tree);
  // The first rewrite of a file pauses the run. A check that stamps it every time must not do so for ever.
  const again = rewrites.filter(({ path }) => run.state.rewrittenByChecks.includes(path));
  const expected = { ...snapshot, tree: await run.store.edit(snapshot.tree, applying(again)) };
  run.emit({ type: 'checked', tree, results, leftOut, rewritten: pathsOf(rewrites), snapshot: expected });
  if (again.length > 0) run.note(`The checks rewrote ${listSome(pathsOf(again))} again; that is left uncommitted.`);
  if (leftOut.length > 0)
    run.note(`These files appeared while the checks ran, and are left out: ${listSome(leftOut)}.`);
}
