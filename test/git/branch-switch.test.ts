import { expect, test } from 'vitest';
import { branchTip, freeBranchName, switchBranch } from '../../src/git/branch-switch.ts';
import { openInProcess } from '../support/in-process.ts';
import { Sandbox } from '../support/sandbox.ts';

/** `step` is checked out, one commit ahead of `main`, and `merge` moves `main` up to it. */
async function onStep() {
  const box = new Sandbox({ 'a.txt': 'a\n' });
  const was = box.head();
  box.git('switch', '--quiet', '--create', 'step');
  const head = box.commit({ 'b.txt': 'b\n' }, 'Add b');
  return { box, repository: await openInProcess(box), merge: { from: 'step', head, to: 'main', was, at: head } };
}

test.each([
  [[], 'lapping/2-orders'],
  [['heads/lapping/2-orders', 'remotes/origin/lapping/2-orders-2'], 'lapping/2-orders-3'],
  [['heads/lapping/2-orders/old'], 'lapping/2-orders-2'],
  [['heads/Lapping/2-Orders'], 'lapping/2-orders-2'],
  [['heads/lapping', 'heads/lapping-2-orders'], 'lapping-2-orders-2'],
  [['remotes/origin/lapping'], 'lapping-2-orders'],
])('beside %j the free name is %s', async (refs, expected) => {
  const box = new Sandbox({ 'a.txt': 'a\n' });
  for (const ref of refs) box.git('update-ref', `refs/${ref}`, 'HEAD');
  expect(await freeBranchName(await openInProcess(box), 'lapping/2-orders')).toBe(expected);
});

test('a new branch is made and checked out with no file or index entry touched, no hook run and a way back', async () => {
  const { box, repository, merge } = await onStep();
  box.write({ 'a.txt': 'staged\n' });
  box.git('add', 'a.txt');
  box.write({ 'a.txt': 'edited\n' });
  box.hook('reference-transaction', 'touch hooked');
  const [{ files }, index] = [box.state(), box.read('.git/index', 'hex')];
  const move = { ...merge, to: 'lapping/next', was: null };
  expect(await branchTip(repository, move.to)).toBeNull();
  for (const _ of [1, 2]) expect(await switchBranch(repository, move)).toBeUndefined();
  expect(await branchTip(repository, move.to)).toBe(move.at);
  expect([box.state().files, box.read('.git/index', 'hex')]).toEqual([files, index]);
  expect(box.git('rev-parse', '--abbrev-ref', 'HEAD', '@{-1}')).toBe('lapping/next\nstep');
  expect(box.git('reflog', '--format=%gs', move.to)).toBe('lapping: created from step');
});

test('a switch that stopped between the branch and HEAD is completed, and stays done under later commits', async () => {
  const { box, repository, merge } = await onStep();
  box.write({ '.git/HEAD.lock': '' });
  await expect(switchBranch(repository, merge)).rejects.toThrow(/git symbolic-ref failed.*HEAD\.lock/);
  expect(box.git('rev-parse', 'main')).toBe(merge.at);
  box.write({ '.git/HEAD.lock': null });
  expect(await switchBranch(repository, merge)).toBeUndefined();
  const later = box.commit({ 'c.txt': 'c\n' }, 'Add c');
  expect(await switchBranch(repository, merge)).toBeUndefined();
  expect(box.git('rev-parse', 'main')).toBe(later);
});

function rebaseMainElsewhere(box) {
  box.git('worktree', 'add', '--quiet', '../other', 'main');
  expect(() => box.git('-C', '../other', 'rebase', '--root', '--exec', 'exit 1')).toThrow();
}

test.each([
  ['other is checked out, not step', (box) => box.git('switch', '--quiet', '--create', 'other')],
  ['main is checked out, not step', (box) => box.git('switch', '--quiet', 'main')],
  ['step has moved', (box) => box.commit({ 'c.txt': 'c\n' }, 'Add c')],
  ['main has moved', (box) => box.git('branch', '-f', 'main', box.git('commit-tree', '-m', 'Other', 'HEAD^{tree}'))],
  ['main has been deleted', (box) => box.git('branch', '-D', 'main')],
  ['a branch named main exists already', () => {}, () => ({ was: null })],
  ['the branch main is in the way of main/next', () => {}, () => ({ to: 'main/next', was: null })],
  ['main is checked out in the worktree /', (box) => box.git('worktree', 'add', '--quiet', '../other', 'main')],
  ['main is checked out in the worktree', rebaseMainElsewhere],
  ['do not hold the same files', () => {}, ({ was }) => ({ at: was })],
  ['a bisect is under way', (box) => box.git('bisect', 'start')],
])('it changes nothing when %s', async (reason, arrange, differently = () => ({})) => {
  const { box, repository, merge } = await onStep();
  arrange(box);
  const before = box.state();
  expect(await switchBranch(repository, { ...merge, ...differently(merge) })).toContain(reason);
  expect(box.state()).toEqual(before);
});
