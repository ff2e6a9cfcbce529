import { acceptedReason } from '../../model/build.ts';
import { lastRuling, openUnit } from '../../model/build-state.ts';
import type { EventOf } from '../../model/event.ts';
import type { Move } from '../../model/finding.ts';
import { findingsWithIds } from '../../model/state.ts';
import { listSome } from '../../model/text.ts';
import { Halted, type Run } from '../run.ts';

type Reckoning = Pick<EventOf<'frozen'>, 'inBuild' | 'moves'>;

/** What a resumed build makes of the time in between. `tree` is the work as it stands now. */
export async function reckonWithOwner(run: Run, tree: string): Promise<Reckoning> {
  const { state, store } = run;
  const unit = openUnit(state);
  const round = unit?.rounds.at(-1);
  if (!state.frozen || !unit || !round || unit.record || round.sequel === 'abandon') return { moves: [] };
  const edited = await store.changedPaths(state.frozen.tree, tree);
  await watchForLostWork(run, unit.baseTree, tree);

  // Neither a PASS nor an `accept` covers a later edit. And a check may have been mended, or a finding dismissed.
  const isStillRed =
    unit.outcome === 'accepted' && !unit.step && lastRuling(unit)?.objections.some(({ kind }) => kind === 'check');
  const isOutdated = edited.length > 0 || state.build.question?.kind === 'verdict' || isStillRed === true;
  const rulesAgain = isOutdated && round.sequel !== 'continue';
  if (rulesAgain && round.sequel === 'accept' && edited.length > 0)
    run.note(`Your edits to ${listSome(edited)} came after the review, so they are reviewed before an accept counts.`);
  const accepted = findingsWithIds(state, unit.findingIds).filter(
    ({ standing }) => standing.reason === acceptedReason(standing.decidedBy),
  );
  const reopen = ({ id }: { id: string }): Move => ({ id, standing: { status: 'open', reason: 'it blocks' } });
  return {
    inBuild: { rulesAgain, edited: edited.filter((path) => path !== state.plan.build?.planFile) },
    moves: rulesAgain ? accepted.map(reopen) : [],
  };
}

/** A plain `git stash` takes the builder's work along with the owner's. */
async function watchForLostWork(run: Run, baseTree: string, tree: string): Promise<void> {
  const left = new Set(await run.store.changedPaths(baseTree, tree));
  const { change, unfixedTree, tree: before } = run.frozen;
  const built = (await run.store.changedPaths(unfixedTree, before)).filter((path) => change.paths.includes(path));
  const lost = built.filter((path) => !left.has(path));
  if (lost.length === 0) return;
  if (lost.length < built.length)
    return run.note(`The builder's work on ${listSome(lost)} is no longer in the repository, so no review covers it.`);
  throw new Halted({
    kind: 'changed',
    message: `The builder's work on ${listSome(lost)} is no longer in the repository. It may be stashed.`,
    suggestion: 'Bring it back and run `lapping resume`, or start anew with `lapping build`.',
  });
}
