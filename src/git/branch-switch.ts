import type { BranchSwitch } from '../model/branch-switch.ts';
import { branchesInUseElsewhere, isBranchFolder, pointHeadAt } from './branches.ts';
import { History } from './history.ts';
import { isAncestor } from './holders.ts';
import { currentBranch, findOperation, headCommit, type Repository } from './repository.ts';
import { gitFailure } from './run-git.ts';

export function branchTip({ git }: Repository, name: string): Promise<string | null> {
  return git.resolve(`refs/heads/${name}^{commit}`);
}

/** `wanted`, or the nearest name that is free both here and on the remotes. */
export async function freeBranchName(repository: Repository, wanted: string): Promise<string> {
  // The file system may ignore case.
  const taken = (await new History(repository).branches()).map(({ branch }) => branch.toLowerCase());
  // No number would get it past a branch that is named like its folder.
  const isFolderTaken = taken.some((branch) => isBranchFolder(branch, wanted.toLowerCase()));
  const stem = isFolderTaken ? wanted.replaceAll('/', '-') : wanted;
  const isTaken = (name: string): boolean => taken.some((branch) => branch === name || isBranchFolder(name, branch));
  let name = stem;
  for (let number = 2; isTaken(name.toLowerCase()); number++) name = `${stem}-${number}`;
  return name;
}

/** Carries out a switch, or the rest of it: the branch, then HEAD. Returns why not, having changed nothing. */
export async function switchBranch(repository: Repository, move: BranchSwitch): Promise<string | undefined> {
  const { from, to, was, at } = move;
  const [branch, head, tip] = await Promise.all([
    currentBranch(repository),
    headCommit(repository),
    branchTip(repository, to),
  ]);
  if (branch === to && head && (await isAncestor(repository, at, head))) return undefined;
  if (branch !== from) return `${branch ?? 'a detached HEAD'} is checked out, not ${from}`;
  if (head !== move.head) return `${from} has moved`;
  if (tip !== was && tip !== at) return describeChange(move, tip);
  const obstacle = await findObstacle(repository, move);
  if (obstacle) return obstacle;

  if (tip !== at) {
    const reason = was === null ? `lapping: created from ${from}` : `lapping: moved up to ${from}`;
    const update = ['update-ref', '--create-reflog', '-m', reason, `refs/heads/${to}`, at, was ?? ''];
    const { exitCode, stderr } = await repository.git.attempt(update);
    if (exitCode !== 0) {
      const [, inTheWay] = /'refs\/heads\/([^ ]+)' exists; cannot create/.exec(stderr) ?? [];
      if (inTheWay) return `the branch ${inTheWay} is in the way of ${to}`;
      const now = await branchTip(repository, to);
      if (now !== was) return describeChange(move, now);
      throw gitFailure('update-ref', stderr);
    }
  }
  // `git switch -` finds the previous branch by these very words.
  await pointHeadAt(repository, to, `checkout: moving from ${from} to ${to}`);
  return undefined;
}

function describeChange({ to, was }: BranchSwitch, tip: string | null): string {
  if (was === null) return `a branch named ${to} exists already`;
  return `${to} has ${tip === null ? 'been deleted' : 'moved'}`;
}

async function findObstacle(repository: Repository, { from, head, to, at }: BranchSwitch): Promise<string | undefined> {
  const operation = findOperation(repository);
  if (operation) return `a ${operation[1]} is under way`;
  const worktree = (await branchesInUseElsewhere(repository)).get(to);
  if (worktree) return `${to} is checked out in the worktree ${worktree}`;
  const [left, reached] = await Promise.all([head, at].map((commit) => repository.git.resolve(`${commit}^{tree}`)));
  return left === reached ? undefined : `${from} and ${to} do not hold the same files`;
}
