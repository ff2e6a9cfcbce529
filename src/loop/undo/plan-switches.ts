import { commitsOnlyIn } from '../../git/branch-moves.ts';
import { branchesInUseElsewhere, branchTips, isBranchFolder } from '../../git/branches.ts';
import type { Repository } from '../../git/repository.ts';
import { LappingError } from '../../model/error.ts';
import { abbreviate } from '../../model/short-ids.ts';
import { type BranchMove, netSwitches, type Switches, tipsOf } from '../../model/undo.ts';
import { refuseBuiltUpon, refuseHeld, revertAdvice } from './refusals.ts';
import type { UndoTarget } from './target.ts';

/** How the branches get back from where they are now. One that is back already, or was deleted again, needs no move. */
export async function planSwitches(target: UndoTarget, made: Switches): Promise<Switches | undefined> {
  const { repository } = target.store;
  const tips = await branchTips(repository);
  const moves: BranchMove[] = [];
  for (const move of made.moves) {
    const tip = tips.get(move.name) ?? null;
    if (tip !== move.to && tip !== move.from) await refuseMoved(target, made, move, tip);
    moves.push({ name: move.name, from: tip, to: move.from });
  }
  const planned = netSwitches({ fromBranch: made.toBranch, toBranch: made.fromBranch, moves });
  await refuseUnavailable(repository, planned?.moves ?? [], [...tips.keys()]);

  const leaving = await commitsOnlyIn(target.store.git, tipsOf(moves, 'from'), tipsOf(moves, 'to'));
  const own = moves.map(({ name }) => name);
  // Whatever holds a commit holds its parents, so only the oldest of each line need be asked about.
  for (const [commit, parents] of leaving) {
    if (!parents.some((parent) => leaving.has(parent)))
      await refuseHeld(repository, commit, own, await wayOn(target, made));
  }
  return planned;
}

async function refuseMoved(
  target: UndoTarget,
  made: Switches,
  { name, to }: BranchMove,
  tip: string | null,
): Promise<never> {
  const { run, dropped, store } = target;
  if (to === null) {
    throw new LappingError(
      `A branch named ${name} has been made since run ${run}.`,
      `Rename it with \`git branch --move ${name} NAME\`, then undo again.`,
    );
  }
  if (tip === null) {
    throw new LappingError(
      `The branch ${name} has been deleted or renamed since run ${run}.`,
      `Bring it back with \`git branch ${name} ${abbreviate(to)}\`, then undo again.`,
    );
  }
  if (dropped.includes(to)) await refuseBuiltUpon(store.repository, name, to, tip, await wayOn(target, made));
  throw new LappingError(
    `The branch ${name} has moved since run ${run} left it at ${abbreviate(to)}: it was committed to, amended, rebased or reset.`,
    `\`git reflog ${name}\` shows how. Put it back there first, or take the work out by hand.`,
  );
}

async function refuseUnavailable(
  repository: Repository,
  moves: readonly BranchMove[],
  existing: readonly string[],
): Promise<void> {
  const inUse = await branchesInUseElsewhere(repository);
  for (const { name } of moves) {
    if (inUse.has(name)) {
      throw new LappingError(
        `The branch ${name} is checked out in the worktree ${inUse.get(name)}.`,
        'Switch that worktree to another branch, or remove it, then undo again.',
      );
    }
    const clash = existing.find((other) => isBranchFolder(other, name) || isBranchFolder(name, other));
    if (clash) {
      throw new LappingError(
        `The branch ${clash} is in the way of ${name}.`,
        `Rename it with \`git branch --move ${clash} NAME\`, then undo again.`,
      );
    }
  }
}

/** Only the commits of the branch that is checked out can be reverted on it. */
async function wayOn({ effects, dropped, store }: UndoTarget, { moves }: Switches): Promise<string> {
  const here = await commitsOnlyIn(store.git, effects.to ? [effects.to] : [], tipsOf(moves, 'from'));
  const revertible = dropped.filter((commit) => here.has(commit));
  return revertible.length > 0 ? revertAdvice(revertible) : "Delete the run's branches yourself with `git branch -D`.";
}
