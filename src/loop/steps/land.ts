import { sketchOf } from '../../contract/sketch.ts';
import { sizeOf } from '../../diff/size.ts';
import { freeze, freezeFiles } from '../../git/freeze.ts';
import { planLanding } from '../../git/land.ts';
import { applying } from '../../git/path-changes.ts';
import { isChosen } from '../../git/path-filter.ts';
import { replay } from '../../git/replay.ts';
import { applyWrites, takeBackWrites } from '../../git/writes.ts';
import type { PathChange } from '../../model/change.ts';
import { type Fix, fixSchema, type Landing } from '../../model/fix.ts';
import { findingsWithIds, fixToLand } from '../../model/state.ts';
import { markFixed, oneByOne } from '../../triage/decisions.ts';
import { park } from '../fixes/park.ts';
import { Halted, type Run } from '../run.ts';
import { requireUnchanged } from './compare.ts';

/** Plans the writes for the fix that passed the gate. `finishLandingStep` makes them, once the plan is journalled. */
export async function landStep(run: Run): Promise<void> {
  const accepted = fixToLand(run.state);
  if (!accepted) return;
  const { listing } = await requireUnchanged(run);
  await planFix(run, accepted, listing.staged);
}

/** `index` is what the user has staged. */
export async function planFix(run: Run, accepted: Fix, index: readonly PathChange[]): Promise<void> {
  const findings = findingsWithIds(run.state, accepted.ids);
  const from = run.frozen.tree;
  const { tree, conflicts } = await replay(run.store, accepted.from, accepted.to, from);
  if (conflicts.length > 0 || tree === from) {
    const standing = { status: 'new', reason: 'the code was edited while its fix was being made' } as const;
    return run.emit({ type: 'landing-refused', moves: findings.map(({ id }) => ({ id, standing })) });
  }
  const staged = await stagedOutsideChange(run, index, accepted.paths);
  const plan = staged
    ? { conflict: `${staged} has staged content that is not part of this change` }
    : await planLanding(run.store, run.journal, from, tree);
  if ('conflict' in plan) {
    if (findings.length > 1) return run.emit({ type: 'landing-refused', moves: oneByOne(findings) });
    const parked = await park(run, from, tree);
    const reason = `its fix could not be landed: ${plan.conflict}`;
    return run.emit({
      type: 'landing-refused',
      moves: findings.map(({ id }) => ({ id, standing: { status: 'open', reason, parked } })),
    });
  }
  run.emit({
    type: 'landing-intended',
    landing: {
      tree,
      writes: plan.writes,
      fix: fixSchema.parse({ ...accepted, from, to: tree }),
      moves: findings.map(markFixed),
    },
  });
}

/** Committing a fix resets its paths in the index, which must not cost the user something that only the index holds. */
export async function stagedOutsideChange(
  run: Run,
  staged: readonly PathChange[],
  paths: readonly string[],
): Promise<string | undefined> {
  const { snapshot } = run.frozen;
  const taken = [
    ...(await run.store.changedPaths(snapshot.headTree, snapshot.tree)),
    ...(await run.store.changedPaths(run.frozen.unfixedTree, run.frozen.tree)),
  ];
  return staged.find(({ path }) => paths.includes(path) && !taken.includes(path))?.path;
}

/** Takes the fixes that the user turned down out of the tree again. */
export async function takeBackStep(run: Run): Promise<void> {
  const { takingBack } = run.state;
  if (!takingBack) return;
  await requireUnchanged(run);
  const plan = await planLanding(run.store, run.journal, run.frozen.tree, takingBack.tree);
  if ('conflict' in plan) throw changedUnderUs(`A fix could not be taken back: ${plan.conflict}.`);
  run.emit({
    type: 'landing-intended',
    landing: { tree: takingBack.tree, writes: plan.writes, moves: takingBack.moves },
  });
}

export async function finishLandingStep(run: Run): Promise<void> {
  const { landing } = run.state;
  if (!landing) return;
  const clash = applyWrites(run.repository.root, run.journal, landing.writes);
  if (clash !== undefined) {
    run.emit({ type: 'landing-refused', moves: [] });
    throw changedUnderUs(`${clash} was edited just as a fix was landing or being taken back, so nothing was written.`);
  }
  try {
    await recordLanding(run, landing);
  } catch (error) {
    // Most likely the disk is full. What cannot be recorded does not stay.
    if (run.state.landing) takeBackWrites(run.repository.root, run.journal, landing.writes);
    throw error;
  }
}

export async function recordLanding(run: Run, landing: Landing): Promise<void> {
  const { snapshot, change, unfixedTree } = run.frozen;
  const filter = run.filter();
  const stillFixed = new Set(await run.store.changedPaths(unfixedTree, landing.tree));
  const loose = landing.writes.map(({ path }) => path).filter((path) => filter.stagedOnly || !isChosen(filter, path));
  const [tree, written, { files }] = await Promise.all([
    frozenAfter(run, landing),
    freezeFiles(run.store, loose),
    run.reviewable(change.base, landing.tree),
  ]);
  const looseFixes = Object.fromEntries(
    Object.entries({ ...snapshot.looseFixes, ...written }).filter(([path]) => stillFixed.has(path)),
  );
  run.emit({
    type: 'landed',
    snapshot: { ...snapshot, tree, looseFixes },
    sketch: sketchOf(files),
    size: sizeOf(files),
  });
}

/**
 * What a freeze should find from now on. Only our own writes are taken in, so an edit that the user made
 * meanwhile still shows as a difference. A write outside the selection does not show in a freeze at all.
 */
async function frozenAfter(run: Run, landing: Landing): Promise<string> {
  const { snapshot } = run.frozen;
  const now = await freeze(run.store, snapshot.head, run.filter());
  const [changes, intended] = await Promise.all([
    run.store.changes(snapshot.tree, now.tree),
    run.store.entries(landing.tree),
  ]);
  const written = new Set(landing.writes.map(({ path }) => path));
  const ours = changes.filter(({ path, after }) => written.has(path) && after?.id === intended.get(path)?.id);
  return ours.length === changes.length ? now.tree : run.store.edit(snapshot.tree, applying(ours));
}

function changedUnderUs(message: string): Halted {
  return new Halted({ kind: 'changed', message, suggestion: '`lapping resume` takes the repository as it is now.' });
}
