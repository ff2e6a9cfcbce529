import type { Freeze } from '../../git/freeze.ts';
import { findReviewable } from '../../git/reviewable.ts';
import { describeDrift, takeSnapshot } from '../../git/snapshot.ts';
import type { Snapshot } from '../../model/change.ts';
import { MAX_SHOWN_CHARACTERS } from '../../model/event.ts';
import { listSome } from '../../model/text.ts';
import { findNewlyPrivate } from '../private-renames.ts';
import { Halted, type Run } from '../run.ts';
import { secretsIn } from './scan-secrets.ts';

export async function compareStep(run: Run): Promise<void> {
  await requireUnchanged(run);
  run.emit({ type: 'repository-unchanged' });
}

/** Pauses the run when the user's repository is not as it was frozen. Most likely they are typing. */
export async function requireUnchanged(run: Run): Promise<Freeze> {
  const before = run.frozen.snapshot;
  const { snapshot, frozen } = await takeSnapshot(run.store, run.filter(), before);
  const drift = describeDrift(before, snapshot);
  if (drift.length === 0) return frozen;
  const paths = await run.store.changedPaths(before.tree, snapshot.tree);
  throw new Halted({
    kind: 'changed',
    message: `The repository changed during the run: ${drift.join(', ')}${paths.length > 0 ? ` (${listSome(paths)})` : ''}. Nothing more was landed.`,
    suggestion: '`lapping resume` takes it as it is now, and keeps the rounds so far.',
    detail: await showEdits(run, before, snapshot),
  });
}

/** The difference goes into the report and the journal, so a file that gained a secret is only named. */
async function showEdits(run: Run, { head, tree: from }: Snapshot, now: Snapshot): Promise<string | undefined> {
  const { setAside } = run.frozen;
  const to = now.tree;
  const hidden = [...setAside.private, ...(await findNewlyPrivate(run, head, now, setAside))];
  const { files } = await findReviewable(run.store, from, to, run.filter({ ...setAside, private: hidden }));
  const secretPaths = new Set((await secretsIn(run, files, to, { honourWaivers: false })).map(({ path }) => path));
  const patches = files.filter(({ path }) => !secretPaths.has(path)).map(({ patch }) => patch);
  return patches.join('').slice(0, MAX_SHOWN_CHARACTERS) || undefined;
}
