import { join } from 'node:path';
import { branchTip } from '../../git/branch-switch.ts';
import { buildPlanOf, lastRuling, nameOf, requireUnit } from '../../model/build-state.ts';
import { abbreviate } from '../../model/short-ids.ts';
import { listSome } from '../../model/text.ts';
import type { StepBranch, Unit } from '../../model/unit.ts';
import { lstatIfPresent } from '../../process/files.ts';
import { Halted, type Run } from '../run.ts';
import { commitStep } from '../steps/commit.ts';
import { requireUnchanged } from '../steps/compare.ts';
import { publish } from './publish.ts';
import { switchTo } from './switch.ts';

/** Commits a step's record, and takes its branch on. The owner may have been at work since the verdict, which covers none of that. */
export async function closeUnitStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  const { tree, snapshot } = run.frozen;
  const since = await changedSinceRuling(run, unit, tree);
  if (since.length > 0) await requireReviewedCommit(run, unit, since);
  if (!lstatIfPresent(join(run.repository.root, unit.record ?? ''))) return run.emit({ type: 'record-lost' });
  if (tree !== snapshot.headTree) return commitStep(run);
  if (since.length > 0)
    run.note(`${nameOf(unit)}: ${listSome(since)} changed after its verdict, and no review covers that.`);

  const { branch } = unit;
  if (branch && !branch.isLeft) {
    const own = unit.commits.at(-1);
    const isOwnIntact =
      unit.publication && own && (await changedSinceRuling(run, unit, await run.store.treeOf(own))).length === 0;
    const commit = since.length === 0 ? snapshot.head : isOwnIntact ? own : null;
    const isMergeDue = await publish(run, unit, branch, commit);
    if (isMergeDue && since.length === 0) await leaveBranch(run, unit, branch);
  }
  run.emit({ type: 'unit-closed' });
}

async function changedSinceRuling({ store, state }: Run, unit: Unit, tree: string): Promise<string[]> {
  const byHooks = state.commits.flatMap(({ id, unreviewed }) =>
    unit.commits.includes(id) ? (unreviewed?.paths ?? []) : [],
  );
  const expected = [unit.record, buildPlanOf(state).planFile, ...byHooks];
  return (await store.changedPaths(lastRuling(unit)?.tree ?? tree, tree)).filter((path) => !expected.includes(path));
}

async function requireReviewedCommit(run: Run, unit: Unit, since: readonly string[]): Promise<void> {
  const { head } = run.frozen.snapshot;
  const { endedAt } = unit;
  if (!endedAt || (head !== null && (await run.history.isAncestor(endedAt, head)))) return;
  throw new Halted({
    kind: 'changed',
    message: `${nameOf(unit)} was judged at commit ${abbreviate(endedAt)}, which the branch no longer holds: ${listSome(since)} differs.`,
    suggestion:
      'Put the branch back there (`git reflog` shows how) and run `lapping resume`, or start anew with `lapping build`.',
  });
}

export async function closeAbandonedStep(run: Run): Promise<void> {
  const unit = requireUnit(run.state);
  if (unit.branch && !unit.branch.isLeft) await leaveBranch(run, unit, unit.branch);
  run.emit({ type: 'unit-closed' });
}

/** A merge only ever moves the base up to the step, so no file changes and there is no conflict to leave behind. */
async function leaveBranch(run: Run, unit: Unit, { name, base }: StepBranch): Promise<void> {
  await requireUnchanged(run);
  const { head } = run.frozen.snapshot;
  const was = await branchTip(run.repository, base);
  const isMerge = unit.outcome !== 'abandoned';
  const problem =
    head === null || was === null
      ? `${base} is gone`
      : isMerge && !(await run.history.isAncestor(was, head))
        ? `${base} has moved on since`
        : await switchTo(run, { from: name, head, to: base, was, at: isMerge ? head : was });
  if (problem) run.note(`${name} is still checked out, and ${base} is unchanged: ${problem}.`);
  else if (unit.publication?.url) run.note(`\`git pull\` brings the pull request's merge commit into ${base}.`);
}
