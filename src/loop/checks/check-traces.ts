import { join } from 'node:path';
import { listUntracked } from '../../git/freeze.ts';
import { headCommit } from '../../git/repository.ts';
import { editsToLooseFixes, takeSnapshot } from '../../git/snapshot.ts';
import { remember } from '../../journal/memory.ts';
import type { PathChange } from '../../model/change.ts';
import { isCompanionPath, isSourcePath } from '../../model/path-kinds.ts';
import { listSome } from '../../model/text.ts';
import { lstatIfPresent } from '../../process/files.ts';
import type { Run } from '../run.ts';

// Checks run in the user's tree, where the user may be typing. This tells what the checks wrote, as far as it can be told.

// When a killed run's check came to an end is not known. What was written this long after it began is the user's.
const KILLED_CHECK_MS = 60 * 60 * 1000;

export interface Traces {
  /** Untracked files that appeared. */
  leftOut: string[];
  tree: string;
  rewrites: PathChange[];
  /** HEAD, or a fix that `tree` does not follow, is not as it was. */
  hasMovedOtherwise: boolean;
}

export async function findTraces(run: Run, untrackedBefore: ReadonlySet<string>): Promise<Traces> {
  const { snapshot: before, setAside } = run.frozen;
  const leftOut = await findAppeared(run, before.head, untrackedBefore);
  const filter = run.filter({ ...setAside, leftOut: [...setAside.leftOut, ...leftOut] });
  const { snapshot: now } = await takeSnapshot(run.store, filter, before);
  return {
    leftOut,
    tree: now.tree,
    rewrites: await run.store.changes(before.tree, now.tree),
    hasMovedOtherwise: now.head !== before.head || editsToLooseFixes(before, now).length > 0,
  };
}

/**
 * The files that the checks write anew each time, as with a time stamp. A file that changed during two runs of
 * them may just as well be one that the user is working on, so the checks have to show it a third time.
 */
export async function findRegularOutput(
  run: Run,
  untrackedBefore: ReadonlySet<string>,
  runAgain: () => Promise<unknown>,
): Promise<string[]> {
  const { rewrittenByChecks } = run.state;
  if (rewrittenByChecks.length === 0) return [];
  const first = await findTraces(run, untrackedBefore);
  const repeated = first.rewrites.flatMap(
    ({ path, before }) =>
      rewrittenByChecks.findLast((output) => output.path === path && output.id === before?.id) ?? [],
  );
  const paths = repeated.map(({ path }) => path);
  if (repeated.every(({ isRegular }) => isRegular)) return paths;
  await runAgain();
  const again = await run.store.changedPaths(first.tree, (await findTraces(run, untrackedBefore)).tree);
  return paths.filter((path) => again.includes(path));
}

/** After a kill during the checks: what they wrote must not be taken for the user's change. */
export async function recordKilledChecks(run: Run): Promise<void> {
  const { checking } = run.state;
  if (!checking) return;
  const { tree, snapshot } = run.frozen;
  const writtenAt = (path: string): number => lstatIfPresent(join(run.repository.root, path))?.ctimeMs ?? 0;
  const appeared = await findAppeared(run, await headCommit(run.repository), new Set(checking.untracked));
  const leftOut = appeared.filter((path) => writtenAt(path) < checking.time + KILLED_CHECK_MS);
  leaveOutForGood(run, leftOut);
  run.emit({ type: 'checked', tree, results: [], standings: {}, leftOut, rewritten: [], snapshot });
  if (leftOut.length > 0) {
    run.note(
      `These files appeared after the killed run began its checks, and are left out: ${listSome(leftOut)}. \`git add\` those that are yours.`,
    );
  }
}

async function findAppeared(run: Run, head: string | null, before: ReadonlySet<string>): Promise<string[]> {
  return (await listUntracked(run.store, head, run.filter())).filter((path) => !before.has(path));
}

/** New source or prose may be the user's, written meanwhile, so the next run considers it afresh. */
export function leaveOutForGood(run: Run, paths: readonly string[]): void {
  const output = paths.filter((path) => !isSourcePath(path) && !isCompanionPath(path));
  remember(run.repository.gitDir, 'untrackedDeclined', output);
}
