import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { branchTip, switchBranch } from '../../src/git/branch-switch.ts';
import { keepObjects } from '../../src/git/keep-objects.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { listJournals } from '../../src/journal/runs.ts';
import { openInProcess } from '../support/in-process.ts';
import { killAt, listPoints } from '../support/kill.ts';
import { fixing, RUN, uncommitted } from '../support/scenario.ts';

/** A real run that fixes and commits on main. Its journal is then carried on with real commits and switches. */
async function build(steps) {
  const box = uncommitted(fixing(), { files: { 'steps.txt': 'none\n' } });
  box.write({ 'notes.txt': 'not part of the change\n' });
  const before = box.state();
  await box.lapping([...RUN, '--exclude', 'notes.txt']);
  const repository = await openInProcess(box);
  const [journal] = listJournals(repository.gitDir);
  const last = (type) => journal.read().findLast((event) => event.type === type);
  const [{ landing }, landed, { intent }, committed] = [
    'landing-intended',
    'landed',
    'commit-intended',
    'committed',
  ].map(last);
  const stopped = last('run-stopped');
  const current = () => box.git('branch', '--show-current');

  const commit = async (text) => {
    const path = 'steps.txt';
    const [parent, id] = [box.head(), box.git('rev-parse', `:${path}`)];
    const write = {
      ...landing.writes[0],
      path,
      before: journal.save(box.read(path)),
      after: journal.save(`${text}\n`),
    };
    box.write({ [path]: `${text}\n` });
    box.git('commit', '--quiet', '--message', text, path);
    const tree = box.git('rev-parse', 'HEAD^{tree}');
    // A run has the trees that it commits in its own store.
    await keepObjects(new TreeStore(repository, journal.directory), [tree]);
    const snapshot = { ...committed.snapshot, branch: current(), head: box.head(), headTree: tree, tree };
    journal.append({ type: 'landing-intended', landing: { ...landing, writes: [write] } });
    journal.append(landed);
    journal.append({ type: 'commit-intended', intent: { ...intent, parent, tree, indexEntries: [{ path, id }] } });
    journal.append({ type: 'committed', commit: box.head(), subject: text, snapshot });
  };
  const switchTo = async (to, at) => {
    const move = { from: current(), head: box.head(), to, was: await branchTip(repository, to), at };
    journal.append({ type: 'switch-intended', move });
    expect(await switchBranch(repository, move)).toBeUndefined();
    journal.append({ type: 'switched', move });
  };
  for (const step of steps) {
    if (typeof step === 'function') step(box);
    else if (step.commit) await commit(step.commit);
    else await switchTo(step.onto ?? step.backTo, step.onto ? box.head() : box.git('rev-parse', step.backTo));
  }
  journal.append(stopped);
  return { box, before, after: box.state() };
}

const STACKED = [{ onto: 'lapping/1' }, { commit: 'one' }, { onto: 'lapping/2' }, { commit: 'two' }];
const MERGED = [{ onto: 'lapping/1' }, { commit: 'one' }, { onto: 'main' }, { commit: 'two' }];
const ABANDONED = [{ onto: 'lapping/1' }, { commit: 'one' }, { commit: 'none' }, { backTo: 'main' }];

function twinOf(box, name) {
  const root = `${box.root}-${name.replace(/\W/g, '')}`;
  execFileSync('cp', ['-a', box.root, root]);
  return Object.assign(Object.create(box), { root });
}

async function expectRefusal(box, words) {
  const before = box.state();
  const report = await box.lapping(['undo']);
  expect(report).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining(words) } });
  expect(box.state()).toEqual(before);
  return report.error;
}

test.each([
  ['stacked branches', STACKED, 3],
  ['a merged step', MERGED, 3],
  ['an abandoned step', ABANDONED, 3],
  ['a branch with no commit of its own', [{ onto: 'lapping/1' }], 1],
  ['all of them', [...ABANDONED, { onto: 'a' }, { commit: 'a' }, { onto: 'main' }, { onto: 'b' }, { commit: 'b' }], 5],
])('a run with %s is undone, redone and undone, whatever `git gc` prunes between', async (_, steps, commits) => {
  const { box, before, after } = await build(steps);
  for (const [outcome, state] of [
    ['undone', before],
    ['redone', after],
    ['undone', before],
  ]) {
    box.collectGarbage();
    const report = await box.lapping(['undo']);
    expect(report).toMatchObject({ outcome, head: box.head(), branch: box.git('branch', '--show-current') });
    expect(report.commits).toHaveLength(commits);
    expect(box.state()).toEqual(state);
    box.git('fsck', '--full');
  }
});

test('the report names the branches', async () => {
  const { box } = await build(STACKED);
  const [start, first, one, two] = box.git('rev-parse', 'main~', 'main', 'lapping/1', 'lapping/2').split('\n');
  expect(await box.lapping(['undo'])).toMatchObject({
    ...{ branch: 'main', switchedFrom: 'lapping/2', commits: [first, one, two] },
    branches: [
      { name: 'main', from: first, to: start },
      { name: 'lapping/1', from: one, to: null },
      { name: 'lapping/2', from: two, to: null },
    ],
  });
  const { stdout } = await box.spawn(['undo']);
  expect(stdout).toContain('Switched from main to lapping/2.');
  expect(stdout).toContain(`Branch main is back, at ${first.slice(0, 7)}.`);
  expect(stdout).toContain(`Branch lapping/1 is there again, at ${one.slice(0, 7)}.`);
  expect(stdout).toContain('3 commits brought back');
});

test.each([
  ['merged', MERGED, 3],
  ['abandoned', ABANDONED, 1],
])('the %s branch that the user has deleted is no obstacle, and stays deleted', async (_, steps, commits) => {
  const { box, before } = await build(steps);
  box.git('branch', '-D', 'lapping/1');
  box.collectGarbage();
  const after = box.state();
  expect((await box.lapping(['undo'])).commits).toHaveLength(commits);
  expect(box.state()).toEqual(before);
  await box.lapping(['undo']);
  expect(box.state()).toEqual(after);
});

test('it refuses whatever has become of a branch or a commit since, and says which', async () => {
  const { box } = await build([...ABANDONED, { onto: 'a' }, { commit: 'a' }, { onto: 'b' }, { commit: 'b' }]);
  box.git('init', '--quiet', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', '../origin.git');
  const onTopOfA = box.git('commit-tree', '-p', 'a', '-m', 'Mine', 'a^{tree}');
  for (const [words, ...command] of [
    ['has been pushed to origin/a', 'push', '--quiet', 'origin', 'a'],
    ['is part of the tag v1', 'tag', 'v1', 'lapping/1'],
    ['is also on the branch mine', 'branch', 'mine', 'a'],
    ['built upon: a has 1 commit after it', 'branch', '--force', 'a', onTopOfA],
    ['The branch a has moved since', 'branch', '--force', 'a', 'main'],
    ['main has been deleted or renamed', 'branch', '--move', 'main', 'trunk'],
    ['main is checked out in the worktree', 'worktree', 'add', '--quiet', '../other', 'main'],
    ['was on b, and a is checked out now', 'switch', '--quiet', 'a'],
  ]) {
    const twin = twinOf(box, words);
    twin.git(...command);
    const { suggestion } = await expectRefusal(twin, words);
    if (command[0] !== 'push') continue;
    const commits = box.git('rev-parse', 'b', 'a', 'main').split('\n');
    expect(suggestion).toContain(`git revert ${commits.map((id) => id.slice(0, 12)).join(' ')}\``);
  }
});

test('a redo refuses when the name of a branch has been taken, or the first branch has moved', async () => {
  const { box } = await build(STACKED);
  await box.lapping(['undo']);
  for (const [words, ...command] of [
    ['A branch named lapping/1 has been made', 'branch', 'lapping/1'],
    ['lapping is in the way of lapping/1', 'branch', 'lapping'],
    ['main has moved since', 'commit', '--quiet', '--allow-empty', '--message', 'Mine'],
  ]) {
    const twin = twinOf(box, words);
    twin.git(...command);
    await expectRefusal(twin, words);
  }
});

test.each([
  ['a commit', (box) => box.git('commit', '--quiet', '--allow-empty', '--message', 'Mine')],
  ['a switch', (box) => box.git('switch', '--quiet', '--create', 'mine')],
])("it refuses a run that has %s of the user's between its steps", async (_, meddle) => {
  const { box } = await build([{ onto: 'lapping/1' }, meddle, { commit: 'one' }]);
  await expectRefusal(box, 'between the steps of run');
});

test.each([
  ['an undo onto another branch', STACKED, false],
  ['a redo onto another branch', STACKED, true],
  ['an undo on the same branch', MERGED, false],
])(
  '%s, killed at each point, is completed or made anew, and can be taken back',
  { timeout: 600_000 },
  async (_, steps, isRedo) => {
    const { box, before, after } = await build(steps);
    if (isRedo) await box.lapping(['undo']);
    const [start, end] = isRedo ? [before, after] : [after, before];
    const { points } = await listPoints(twinOf(box, 'undisturbed'), ['undo']);
    const wanted = points.filter((point) => /^(undo-intended|end git|rename steps|files-restored)/.test(point));
    expect(wanted).toEqual(expect.arrayContaining(['end git update-ref #1', 'rename steps.txt #1']));
    for (const point of wanted) {
      const twin = twinOf(box, point);
      await killAt(twin, point, ['undo']);
      twin.collectGarbage();
      expect((await twin.lapping(['undo'])).outcome, point).toBe(isRedo ? 'redone' : 'undone');
      expect(twin.state(), point).toEqual(end);
      await twin.lapping(['undo']);
      expect(twin.state(), point).toEqual(start);
    }
  },
);

test('a killed undo is taken back whole when HEAD had not moved, or its files have been edited since', async () => {
  const { box, after } = await build(STACKED);
  for (const point of ['end git update-ref #1', 'end git update-ref #2']) {
    const twin = twinOf(box, point);
    await killAt(twin, point, ['undo']);
    twin.collectGarbage();
    twin.write({ 'steps.txt': 'mine\n' });
    expect((await twin.lapping(['undo'])).error.message, point).toContain('you have edited steps.txt');
    twin.write({ 'steps.txt': 'two\n' });
    expect(twin.state(), point).toEqual(after);
  }
});

test('an undo that was stopped between HEAD and the branch that it left is completed', async () => {
  const { box, before } = await build(STACKED);
  box.write({ '.git/refs/heads/lapping/2.lock': '' });
  expect((await box.lapping(['undo'])).error.message).toContain('The undo was not completed');
  expect(box.git('branch', '--format=%(HEAD)%(refname:short)')).toBe(' lapping/2\n*main');
  box.write({ '.git/refs/heads/lapping/2.lock': null });
  expect((await box.lapping(['undo'])).outcome).toBe('undone');
  expect(box.state()).toEqual(before);
});

test("the user's own switch after a kill is not taken for the undo's", async () => {
  const { box, after } = await build(STACKED);
  await killAt(box, 'end git update-ref #1', ['undo']);
  box.git('switch', '--quiet', 'main');
  expect((await box.lapping(['undo'])).error.message).toContain('main is checked out now');
  const stepBranches = (refs) => refs.split('\n').filter((row) => row.includes('lapping/'));
  expect(stepBranches(box.state().refs)).toEqual(stepBranches(after.refs));
  expect(box.status()).toBe('?? notes.txt');
});
