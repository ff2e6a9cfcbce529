import { type BranchMove, isMoved, reversedSwitches, type Switches, tipsOf } from '../model/undo.ts';
import { branchesInUseElsewhere, branchTips, pointHeadAt } from './branches.ts';
import { publishObjects } from './keep-objects.ts';
import { currentBranch, type Repository } from './repository.ts';
import type { Git } from './run-git.ts';
import type { TreeStore } from './tree-store.ts';

/**
 * Moves several branches and HEAD, or does the rest of that. False, with nothing changed, when they are not where
 * it expects. Git has no one step for it all, so the branch that HEAD leaves goes last: until HEAD moves, nothing that
 * the files depend on has changed.
 */
export async function applySwitches(repository: Repository, switches: Switches, reason: string): Promise<boolean> {
  const { fromBranch, toBranch, moves } = switches;
  const [branch, tips] = await Promise.all([currentBranch(repository), branchTips(repository)]);
  if (branch !== fromBranch && branch !== toBranch) return false;
  const due = dueBeforeHead(switches).filter(({ name, to }) => (tips.get(name) ?? null) !== to);
  if (due.some(({ name, from }) => (tips.get(name) ?? null) !== from)) return false;
  await moveBranches(repository, due, reason);
  if (branch !== toBranch) await pointHeadAt(repository, toBranch, reason);
  await moveIdleBranches(repository, moves, reason);
  return true;
}

/** Whether `applySwitches` got as far as HEAD. */
export async function hasSwitched(repository: Repository, switches: Switches, reason: string): Promise<boolean> {
  const [branch, tips] = await Promise.all([currentBranch(repository), branchTips(repository)]);
  const areMoved = dueBeforeHead(switches).every(({ name, to }) => (tips.get(name) ?? null) === to);
  if (branch !== switches.toBranch || !areMoved) return false;
  if (switches.fromBranch === switches.toBranch) return true;
  // The user may have switched there since. Without a reflog that cannot be told.
  const { stdout } = await repository.git.attempt([
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%gs',
    'HEAD',
    '--',
  ]);
  return stdout.length === 0 || stdout.toString('utf8').split('\n').includes(reason);
}

/** Puts back the branches that an `applySwitches` had moved before it was stopped. Returns whether there were any. */
export async function takeBackMoves(store: TreeStore, switches: Switches, reason: string): Promise<boolean> {
  await publishObjects(store, await objectsAtStake(store, switches.moves));
  return moveIdleBranches(store.repository, reversedSwitches(switches).moves, reason);
}

function dueBeforeHead({ fromBranch, toBranch, moves }: Switches): BranchMove[] {
  return moves.filter(({ name }) => name !== fromBranch || name === toBranch);
}

/** It passes over a branch that is checked out anywhere, or is not at its `from`. Returns whether any moved. */
async function moveIdleBranches(
  repository: Repository,
  moves: readonly BranchMove[],
  reason: string,
): Promise<boolean> {
  const [branch, tips, inUse] = await Promise.all([
    currentBranch(repository),
    branchTips(repository),
    branchesInUseElsewhere(repository),
  ]);
  const due = moves
    .filter(isMoved)
    .filter(({ name, from }) => name !== branch && !inUse.has(name) && (tips.get(name) ?? null) === from);
  await moveBranches(repository, due, reason);
  return due.length > 0;
}

/** All or none. Git refuses unless each is still at its `from`. */
async function moveBranches({ git }: Repository, moves: readonly BranchMove[], reason: string): Promise<void> {
  if (moves.length === 0) return;
  const commands = moves.map(({ name, from, to }) => {
    if (to === null) return `delete refs/heads/${name} ${from}`;
    return from === null ? `create refs/heads/${name} ${to}` : `update refs/heads/${name} ${to} ${from}`;
  });
  // Without the last word, as after a kill, git does none of them.
  const input = `${['start', ...commands, 'commit'].join('\n')}\n`;
  await git.bytes(['update-ref', '-m', reason, '--stdin'], { input });
}

/** The commits that `tips` hold and `others` do not, each with its parents. */
export async function commitsOnlyIn(
  git: Git,
  tips: readonly string[],
  others: readonly string[],
): Promise<Map<string, string[]>> {
  const rows = (await listOnlyIn(git, ['--parents'], tips, others)).map((row) => row.split(' '));
  return new Map(rows.map(([commit = '', ...parents]) => [commit, parents]));
}

/** The commits that these moves drop or bring back, with all that they brought. */
export function objectsAtStake(store: TreeStore, moves: readonly BranchMove[]): Promise<string[]> {
  return listAtStake(store, moves, ['--objects', '--no-object-names', '--missing=allow-promisor']);
}

/** Those of `commits` that these moves drop or bring back. */
export async function amongAtStake(
  store: TreeStore,
  moves: readonly BranchMove[],
  commits: readonly string[],
): Promise<string[]> {
  const atStake = new Set(await listAtStake(store, moves, []));
  return commits.filter((commit) => atStake.has(commit));
}

async function listAtStake(
  { git }: TreeStore,
  moves: readonly BranchMove[],
  flags: readonly string[],
): Promise<string[]> {
  const [before, after] = [tipsOf(moves, 'from'), tipsOf(moves, 'to')];
  return (await Promise.all([listOnlyIn(git, flags, before, after), listOnlyIn(git, flags, after, before)])).flat();
}

async function listOnlyIn(
  git: Git,
  flags: readonly string[],
  tips: readonly string[],
  others: readonly string[],
): Promise<string[]> {
  if (tips.every((tip) => others.includes(tip))) return [];
  return (await git.line(['rev-list', ...flags, ...tips, '--not', ...others, '--'])).split('\n').filter(Boolean);
}

/** Git refuses unless HEAD is still at `from`. */
export async function moveHead(
  { git }: Repository,
  from: string | null,
  to: string | null,
  reason: string,
): Promise<void> {
  if (from === to) return;
  await git.bytes(['update-ref', '-m', reason, ...(to === null ? ['-d', 'HEAD'] : ['HEAD', to]), from ?? '']);
}
