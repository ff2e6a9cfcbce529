import { openRepository } from '../../git/repository.ts';
import { TreeStore } from '../../git/tree-store.ts';
import { findRun } from '../../loop/history/past-runs.ts';
import { REPORT_VERSION } from '../../model/report.ts';
import type { RunState } from '../../model/state.ts';
import { fenced, plainText } from '../../model/text.ts';
import { paintPatch } from '../../report/paint.ts';
import type { CommonOptions } from '../options.ts';
import { paintFor, printJson } from '../output.ts';
import { startDirectory } from '../session.ts';

export async function diff(options: CommonOptions, run: string | undefined): Promise<void> {
  const repository = await openRepository(startDirectory(options));
  const { journal, state } = findRun(repository.gitDir, run);
  const store = new TreeStore(repository, journal.directory);
  const { from = store.emptyTree, to = store.emptyTree } = endsOf(state);
  const patch = await store.patch(from, to, { binary: true });

  if (options.format === 'json') {
    printJson({
      formatVersion: REPORT_VERSION,
      run: state.run,
      files: await store.changedPaths(from, to),
      patch: patch.toString('utf8'),
    });
  } else if (patch.length === 0) process.stderr.write(`Run ${state.run} left no fixes in the tree.\n`);
  else if (options.format === 'markdown')
    process.stdout.write(`${fenced(plainText(patch.toString('utf8')), 'diff')}\n`);
  else if (process.stdout.isTTY)
    process.stdout.write(`${paintPatch(patch.toString('utf8'), paintFor(process.stdout)).join('\n')}\n`);
  // Anywhere else the exact bytes, for `git apply`.
  else process.stdout.write(patch);
}

/** For a build: the work that was abandoned, else that of the step which waits for the owner, else all of it. */
function endsOf({ frozen, build }: RunState): { from?: string; to?: string } {
  const [first, last] = [build.units[0], build.units.at(-1)];
  if (last?.parked) return last.parked;
  return { from: first?.step && last?.outcome ? first.baseTree : frozen?.unfixedTree, to: frozen?.tree };
}
