import { LappingError } from '../../model/error.ts';
import type { RunState } from '../../model/state.ts';
import { type BranchMove, type Effects, netSwitches } from '../../model/undo.ts';
import { revertCommand } from './refusals.ts';

/** A `BranchSwitch`, or a commit, which goes from a branch to that same branch. A null branch is a detached HEAD. */
export interface HeadStep {
  from: string | null;
  head: string | null;
  to: string | null;
  was: string | null;
  at: string | null;
}

/** What a run's commits and switches come to. It refuses them unless each went on from where the last had left off. */
export function netOfSteps(state: RunState, steps: readonly HeadStep[]): Omit<Effects, 'writes' | 'index'> {
  const { head = null, branch = null } = state.frozen?.snapshot ?? {};
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return { branch, from: head, to: head };
  const ends = { from: first.head, to: last.at };
  if (steps.every(({ from, to }) => from === to)) {
    if (steps.slice(1).every((step, index) => step.head === steps[index]?.at)) return { ...ends, branch };
    throw new LappingError(
      `The branch was changed between the commits of run ${state.run}, so they cannot be dropped by themselves.`,
      `\`${revertCommand(state.commits.map(({ id }) => id))}\` takes them back with new commits.`,
    );
  }
  const moves = followBranches(steps);
  if (!moves || first.from === null || last.to === null) {
    throw new LappingError(
      `A branch was changed or checked out between the steps of run ${state.run}, so they cannot be dropped by themselves.`,
      `\`lapping show ${state.run}\` lists its commits. Take them back with \`git revert\`, or delete the branches that hold them.`,
    );
  }
  return { ...ends, branch: last.to, switches: netSwitches({ fromBranch: first.from, toBranch: last.to, moves }) };
}

/** Undefined when something else moved a branch or HEAD on the way. */
function followBranches(steps: readonly HeadStep[]): BranchMove[] | undefined {
  const moves = new Map<string, BranchMove>();
  const follow = (name: string | null, from: string | null, to: string | null): boolean => {
    if (name === null) return false;
    const known = moves.get(name) ?? { name, from, to: from };
    moves.set(name, { ...known, to });
    return known.to === from;
  };
  let checkedOut = steps[0]?.from;
  for (const { from, head, to, was, at } of steps) {
    if (from !== checkedOut || !follow(from, head, head) || !follow(to, was, at)) return undefined;
    checkedOut = to;
  }
  return [...moves.values()];
}
