import type { Base } from '../../git/base.ts';
import { applying } from '../../git/path-changes.ts';
import { replay, replayChanges } from '../../git/replay.ts';
import { editsToLooseFixes } from '../../git/snapshot.ts';
import type { Snapshot } from '../../model/change.ts';
import { LappingError } from '../../model/error.ts';
import type { Move } from '../../model/finding.ts';
import type { HandEdits } from '../../model/fix.ts';
import { BY_HAND } from '../../model/plan.ts';
import { type Frozen, findingsThatAre, findingsWithIds } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import type { Run } from '../run.ts';

/** The base of a resumed run, as long as the user is still where the run was. */
export async function pinnedBase(
  run: Run,
  { change, snapshot: before }: Frozen,
  { head, branch }: Snapshot,
): Promise<Base> {
  if (branch !== before.branch) {
    throw new LappingError(
      `This run was on ${before.branch ?? 'a detached HEAD'}, and ${branch ?? 'a detached HEAD'} is checked out now.`,
      'Switch back and run `lapping resume`, or start a new run with `lapping`.',
    );
  }
  if (change.base !== null && (head === null || !(await run.history.isAncestor(change.base, head)))) {
    throw new LappingError(
      "The branch no longer holds this run's base: its history was rewritten.",
      'Start a new run with `lapping`.',
    );
  }
  return { commit: change.base, name: change.baseName };
}

/** The run's tree, with what the user has done since the last freeze. */
export async function withUserEdits(run: Run, earlier: Frozen, snapshot: Snapshot): Promise<string> {
  const chosen = await withEdits(run, earlier.tree, earlier.snapshot.tree, snapshot.tree);
  // Someone who mends a fix means their version to be committed, whether or not the selection covers that file.
  const { tree, conflicts } = await replayChanges(run.store, editsToLooseFixes(earlier.snapshot, snapshot), chosen);
  const restaged = await run.store.changedPaths(earlier.snapshot.tree, snapshot.tree);
  const unclear = conflicts.filter((path) => !restaged.includes(path));
  if (unclear.length > 0) {
    throw new LappingError(
      `Your edits to ${listSome(unclear)} touch both a fix and work that is not part of this run, so it is unclear what to commit.`,
      'Stage what belongs with `git add -p`, then start a new run with `lapping --staged`.',
    );
  }
  return tree;
}

/** Under `--fixer me`, what the user edits once findings have been put to them is a fix, and no part of their change. */
export async function findHandEdits(run: Run, tree: string): Promise<HandEdits | undefined> {
  const { handEdits, frozen, plan, findings, fixes, checkStandings, rewrittenByChecks } = run.state;
  if (handEdits) return { from: handEdits.from, ids: handEdits.ids };
  if (!frozen || plan.fixer !== BY_HAND) return undefined;
  const isByPerson = (await run.store.changes(frozen.tree, tree)).some(
    ({ path, after }) => !rewrittenByChecks.some((output) => output.path === path && output.id === (after?.id ?? null)),
  );
  const shown = findings.filter(
    ({ rule, standing: { status } }) => !rule && (status === 'open' || status === 'stretching'),
  );
  // With nothing open, the edit mends an earlier one, with which a check was red.
  const isMending =
    fixes.some(({ isCommitted }) => !isCommitted) ||
    (fixes.length > 0 && Object.values(checkStandings).includes('broken'));
  return isByPerson && (shown.length > 0 || isMending)
    ? { from: frozen.tree, ids: shown.map(({ id }) => id) }
    : undefined;
}

/** `tree` with what the user did between two trees. Where that clashes, the user's version wins. */
export async function withEdits(run: Run, tree: string, from: string, to: string): Promise<string> {
  if (from === to) return tree;
  const replayed = await replay(run.store, from, to, tree);
  const clashing = (await run.store.changes(from, to)).filter(({ path }) => replayed.conflicts.includes(path));
  return run.store.edit(replayed.tree, applying(clashing));
}

/** The user's edit may have mended what was open, so the verifier looks again. It may also have removed a fix. */
export async function judgeAgain(run: Run, tree: string): Promise<Move[]> {
  const moves = findingsThatAre(run.state, 'open')
    .filter(({ rule }) => !rule)
    .map(({ id }): Move => ({ id, standing: { status: 'new', reason: 'the code was edited since it was verified' } }));
  const edited = await run.store.changedPaths(run.frozen.tree, tree);
  for (const fix of run.state.fixes) {
    // Where a fix could be applied once more, it is not there.
    const reapplied = await replay(run.store, fix.from, fix.to, tree);
    const undone = (await run.store.changedPaths(tree, reapplied.tree)).filter((path) => edited.includes(path));
    const fixed = findingsWithIds(run.state, fix.ids).filter(
      ({ id, standing }) => standing.status === 'fixed' && !fix.takenBack.includes(id),
    );
    const isWhole = undone.length === fix.paths.length;
    for (const { id } of fixed.filter(({ file }) => isWhole || undone.includes(file))) {
      moves.push({ id, standing: { status: 'open', reason: 'its fix is no longer in the tree' }, isTakenBack: true });
    }
  }
  return moves;
}
