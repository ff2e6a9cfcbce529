import type { Freeze } from '../../git/freeze.ts';
import { findReviewable } from '../../git/reviewable.ts';
import { describeDrift, takeSnapshot } from '../../git/snapshot.ts';
import type { Snapshot } from '../../model/change.ts';
import { toProblem } from '../../model/error.ts';
import { MAX_SHOWN_CHARACTERS } from '../../model/outcome.ts';
import { listSome } from '../../model/text.ts';
import { findNewlyPrivate } from '../change/private-renames.ts';
import { Halted, type Run } from '../run.ts';
import { secretsIn } from './scan-secrets.ts';

export async function compareStep(run: Run): Promise<void> {
  if (run.state.plan.preset !== 'review') run.lastComparison.keep(await requireUnchanged(run));
  else if (run.state.plan.selection.range === undefined) await noteChanges(run);
  run.emit({ type: 'repository-unchanged' });
}

/** A review's verdict is about what it froze, and stands whatever the user or a writing run has done since. */
async function noteChanges(run: Run): Promise<void> {
  const scope = 'The review is of the code as it was before.';
  try {
    const { drift } = await lookAgain(run);
    if (drift) run.note(`The repository changed during the review: ${drift}. ${scope}`);
  } catch (error) {
    if (run.host.signal.aborted) throw error;
    run.note(`The repository may have changed during the review (${toProblem(error).message}). ${scope}`);
  }
}

/** The repository as it is now and, if it is not as it was frozen, the difference in words. */
async function lookAgain(run: Run): Promise<{ snapshot: Snapshot; frozen: Freeze; drift?: string }> {
  const before = run.frozen.snapshot;
  const { snapshot, frozen } = await takeSnapshot(run.store, run.filter(), before);
  const moved = describeDrift(before, snapshot);
  if (moved.length === 0) return { snapshot, frozen };
  const paths = await run.store.changedPaths(before.tree, snapshot.tree);
  return { snapshot, frozen, drift: `${moved.join(', ')}${paths.length > 0 ? ` (${listSome(paths)})` : ''}` };
}

/** Pauses the run when the user's repository is not as it was frozen. Most likely they are typing. */
export async function requireUnchanged(run: Run): Promise<Freeze> {
  const { snapshot, frozen, drift } = await lookAgain(run);
  if (!drift) return frozen;
  throw new Halted({
    kind: 'changed',
    message: `The repository changed during the run: ${drift}. Nothing more was landed.`,
    suggestion: '`lapping resume` takes it as it is now, and keeps the rounds so far.',
    detail: await showEdits(run, run.frozen.snapshot, snapshot),
  });
}

/** The difference goes into the report and the journal, so a file that gained a secret is only named. */
async function showEdits(run: Run, { head, tree: from }: Snapshot, now: Snapshot): Promise<string | undefined> {
  const { setAside } = run.frozen;
  const to = now.tree;
  const hidden = [...setAside.private, ...(await findNewlyPrivate(run, head, now, setAside))];
  const { files } = await findReviewable(run.store, from, to, run.filter({ ...setAside, private: hidden }));
  const secretPaths = new Set((await secretsIn(run, files, to)).map(({ path }) => path));
  const patches = files.filter(({ path }) => !secretPaths.has(path)).map(({ patch }) => patch);
  return patches.join('').slice(0, MAX_SHOWN_CHARACTERS) || undefined;
}
