import { buildPlanOf, requireUnit } from '../../model/build-state.ts';
import { listSome } from '../../model/text.ts';
import { park } from '../fixes/park.ts';
import { Halted, type Run } from '../run.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { planWrites } from './documents.ts';

/** The work is kept as a patch before any of it leaves the tree. */
export async function abandonStep(run: Run): Promise<void> {
  const { store } = run;
  const { tree, unfixedTree, snapshot } = run.frozen;
  const { planFile } = buildPlanOf(run.state);
  const leftOver = (await store.changedPaths(requireUnit(run.state).baseTree, unfixedTree)).filter(
    (path) => path !== planFile,
  );
  const uncommitted = await store.changedPaths(snapshot.headTree, tree);
  const edits = planFile === undefined ? [] : leftOver.filter((path) => uncommitted.includes(path));
  if (edits.length > 0) {
    throw new Halted({
      kind: 'changed',
      message: `Abandoning the step takes a commit, which would hold your edits to ${listSome(edits)}.`,
      suggestion: 'Commit or stash them, then run `lapping resume`.',
    });
  }
  const parked = tree === unfixedTree ? undefined : await park(run, unfixedTree, tree);
  run.emit({ type: 'unit-ended', outcome: 'abandoned', parked, leftOver, moves: [] });
}

/** What the owner edited during the build stays. */
export async function takeWorkOutStep(run: Run): Promise<void> {
  await requireUnchanged(run);
  const tree = run.frozen.unfixedTree;
  const writes = await planWrites(run, tree, 'The tree as it was before the build');
  run.emit({ type: 'landing-intended', landing: { tree, writes, moves: [] } });
}
