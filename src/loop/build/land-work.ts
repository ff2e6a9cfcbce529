import { reverting } from '../../git/path-changes.ts';
import { replay } from '../../git/replay.ts';
import { type Breach, describeBreaches } from '../../model/breach.ts';
import type { Work } from '../../model/build.ts';
import { requireRound } from '../../model/build-state.ts';
import { isLockPath } from '../../model/path-kinds.ts';
import { NO_SIZE } from '../../model/size.ts';
import { listSome } from '../../model/text.ts';
import { park } from '../fixes/park.ts';
import type { Run } from '../run.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { widenFor } from '../steps/contract.ts';
import { stagedOutsideChange } from '../steps/land.ts';
import { inTheWay, planWrites } from './documents.ts';
import { heldBack } from './measure-work.ts';

/** Only the owner lets in what outgrows the contract. Otherwise those files stay out, and the rest lands. */
export async function gateWorkStep(run: Run): Promise<void> {
  const { work, stretchChoice, stretchDecidedBy, number } = requireRound(run.state);
  if (!work) return;
  const { breaches } = work;
  const choice = stretchChoice ?? run.state.plan.onStretch;
  if (choice === 'ask') {
    const { patchFile } = await park(run, work.from, work.to);
    return run.emit({
      type: 'build-asked',
      question: {
        kind: 'stretch',
        text: `${describeBreaches(breaches, "The builder's work")}. That is yours to allow.`,
        summary: [`The whole patch: ${patchFile}`],
        recommended: 'defer',
        why: 'the contract does not ask for it',
      },
    });
  }
  if (choice === 'widen') {
    const decidedBy = stretchChoice ? stretchDecidedBy : run.state.startedBy;
    widenFor(run, `the work of round ${number}`, breaches, { decidedBy });
    return run.emit({ type: 'work-settled', work: { ...work, breaches: [] }, heldBack: [] });
  }
  const to = await without(run, work, breaches);
  run.emit({
    type: 'work-settled',
    work: to === work.from ? undefined : { ...work, to, breaches: [] },
    heldBack: breaches.map(({ path, reason }) =>
      heldBack(`The edits to ${path} did not land, since the contract does not allow this: the work ${reason}.`, path),
    ),
  });
}

async function without({ store }: Run, { from, to }: Work, breaches: readonly Breach[]): Promise<string> {
  const paths = new Set(breaches.map(({ path }) => path));
  const hasDependency = breaches.some(({ rule }) => rule === 'dependency');
  const changes = await store.changes(from, to);
  return store.edit(
    to,
    reverting(changes.filter(({ path }) => paths.has(path) || (hasDependency && isLockPath(path)))),
  );
}

export async function landWorkStep(run: Run): Promise<void> {
  const { work, number } = requireRound(run.state);
  if (!work) return;
  const { listing } = await requireUnchanged(run);
  const from = run.frozen.tree;
  const { tree, conflicts } = await replay(run.store, work.from, work.to, from);
  if (conflicts.length > 0) {
    const { patchFile } = await park(run, work.from, work.to);
    run.note(
      `The work of round ${number} clashes with your edits to ${listSome(conflicts)}. It is kept in ${patchFile}.`,
    );
    const text = `None of the round's edits landed: the owner edited ${listSome(conflicts)} meanwhile. Build on what is there now.`;
    return run.emit({ type: 'work-settled', heldBack: [heldBack(text)] });
  }
  const paths = await run.store.changedPaths(from, tree);
  if (paths.length === 0) return run.emit({ type: 'work-settled', heldBack: [] });
  const what = "The builder's work";
  const staged = await stagedOutsideChange(run, listing.staged, paths);
  if (staged) throw inTheWay(what, `${staged} has staged content that is no part of this build`);
  const fix = { ids: [], from, to: tree, paths, filesById: {}, size: NO_SIZE, round: number };
  run.emit({ type: 'landing-intended', landing: { tree, writes: await planWrites(run, tree, what), fix, moves: [] } });
}
