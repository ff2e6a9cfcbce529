import { chmodSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { killAt } from '../support/kill.ts';
import {
  BEFORE,
  BUGGY,
  committed,
  FIXED,
  finding,
  fixing,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

const lines = (changes) => numberedLines(20, changes);
const MEND = { replace: [['main.txt', 'bug', 'mended']] };

/** `main.txt` has a bug on line 2. */
function withLongFile(fix = MEND, files = {}) {
  const box = new Scenario({ 'main.txt': lines(), ...files }).agents({
    one: fixing(fix, { file: 'main.txt', line: 2 }),
  });
  box.write({ 'main.txt': lines({ 2: 'bug' }) });
  return box;
}

async function expectRefusal(box, words, args = []) {
  const before = box.state();
  const report = await box.lapping(['undo', ...args]);
  expect(report).toMatchObject({ exitCode: 2, verdict: 'error', error: { message: expect.stringContaining(words) } });
  expect(box.state()).toEqual(before);
}

test.each([[[]], [['--staged']], [['--no-commit']]])(
  'with %j, every kind of file and index entry is put back, and again, whatever `git gc` prunes between',
  async (flags) => {
    const fix = {
      ...MEND,
      write: { 'test/new/case.txt': 'new\n', 'test/old.txt': null, 'test/crlf.txt': 'two\n' },
      operations: [{ action: 'make-executable', path: 'test/run.sh' }],
    };
    const tracked = [
      'test/old.txt',
      'test/run.sh',
      'deleted.txt',
      'moved.txt',
      'assumed.txt',
      'untracking.txt',
      'mode.sh',
    ];
    const box = withLongFile(fix, {
      ...Object.fromEntries(tracked.map((path) => [path, `${path}\n`])),
      'test/crlf.txt': 'one\r\n',
    });
    box.write({
      'staged [1].txt': 'only the index has this\n',
      'intent é.txt': 'intended\n',
      'untracked.txt': 'new\n',
    });
    box.git('--literal-pathspecs', 'add', 'main.txt', 'staged [1].txt');
    box.git('add', '--intent-to-add', 'intent é.txt');
    box.git('mv', 'moved.txt', 'renamed.txt');
    box.git('rm', '--quiet', '--cached', 'untracking.txt');
    box.git('update-index', '--assume-unchanged', 'assumed.txt');
    box.git('update-index', '--chmod=+x', 'mode.sh');
    box.write({ 'main.txt': lines({ 2: 'bug', 18: 'not staged' }), 'staged [1].txt': 'edited again\n' });
    box.write({ 'assumed.txt': 'edited\n', 'deleted.txt': null });
    chmodSync(box.path('main.txt'), 0o600);
    symlinkSync('main.txt', box.path('link'));
    const before = box.state();

    const run = await box.lapping([...RUN, ...flags]);
    expect(run).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
    const after = box.state();
    box.collectGarbage();
    expect(await box.lapping(['undo'])).toMatchObject({
      exitCode: 0,
      outcome: 'undone',
      origin: run.run,
      commits: run.commits,
    });
    expect(box.state()).toEqual(before);
    box.collectGarbage();
    expect((await box.lapping(['diff'])).patch).toContain('+mended');
    expect(await box.lapping(['undo'])).toMatchObject({ exitCode: 0, outcome: 'redone' });
    expect(box.state()).toEqual(after);
    box.collectGarbage();
    await box.lapping(['undo', run.run]);
    expect(box.state()).toEqual(before);
    box.write({ '.git/lapping': null });
    expect(box.git('fsck', '--strict', '--no-dangling')).toBe('');
  },
);

test('it drops every fix commit of a post-commit run, whose range then counts as unreviewed again', async () => {
  const box = committed({
    review: [{ findings: [finding('bug')] }, { findings: [finding('no test', { file: 'test/a.js' })] }],
    fixes: { bug: { write: { 'half.js': FIXED } }, 'no test': { write: { 'test/a.js': 'test\n' } } },
  });
  const before = box.state();
  const run = await box.lapping();
  expect(run.commits).toHaveLength(2);
  const { stdout, exitCode } = await box.spawn(['undo']);
  expect([exitCode, box.state()]).toEqual([0, before]);
  expect(stdout).toMatch(/Undid run .*\n {2}feature is at \w{7}: 2 commits dropped/);
  expect((await box.lapping(['resume', '--decide', 'F1=reopen'])).error.message).toContain('has been undone');
  await expectRefusal(box, 'undone already', [run.run]);
  box.write({ 'note.js': 'x\n' });
  expect((await box.lapping([...RUN, '--no-commit'])).coverage).toContain('1 commit');
});

test.each([
  ['the first commit of a repository', (box) => box.git('update-ref', '-d', 'HEAD')],
  ['a commit on a detached HEAD', (box) => box.git('switch', '--quiet', '--detach')],
  ['a commit from a split index', (box) => box.git('update-index', '--split-index')],
  [
    'a commit in a linked worktree',
    (box) => {
      box.git('worktree', 'add', '--quiet', '-b', 'side', '../linked');
      box.root = box.path('../linked');
      box.write({ 'half.js': BUGGY });
    },
  ],
  ['what a commit hook rewrote', (box) => box.hook('pre-commit', 'echo "// formatted" >> half.js; git add half.js')],
])('it takes back %s', async (_, arrange) => {
  const box = uncommitted(fixing());
  arrange(box);
  const before = box.state();
  expect((await box.lapping(RUN)).commits).toHaveLength(1);
  const after = box.state();
  await box.lapping(['undo']);
  expect(box.state()).toEqual(before);
  box.collectGarbage();
  await box.lapping(['undo']);
  expect(box.state()).toEqual(after);
});

test('a run and its undo leave no ref for `git push --mirror` to publish', async () => {
  const box = uncommitted(fixing());
  const remote = box.addRemote();
  await box.lapping(RUN);
  await box.lapping(['undo']);
  box.git('push', '--quiet', '--mirror');
  expect(box.git('--git-dir', remote, 'rev-list', '--all')).toBe(box.head());
});

test('it stages again a bug whose fix left nothing to commit', async () => {
  const box = uncommitted(fixing({ write: { 'half.js': BEFORE } }));
  box.git('add', '--all');
  const before = box.state();
  await box.lapping(RUN);
  box.collectGarbage();
  await box.lapping(['undo']);
  expect(box.state()).toEqual(before);
});

test('after a run that changed nothing it does not reach back to an earlier one', async () => {
  const box = uncommitted(fixing());
  expect((await box.lapping(['undo'])).error.message).toContain('no run yet');
  const first = await box.lapping(RUN);
  box.agents({ one: {} }, { receipts: false });
  await box.lapping([...RUN, '--base', 'HEAD~1']);
  expect(await box.lapping(['undo'])).toMatchObject({ exitCode: 0, outcome: 'nothing-to-undo', run: null });
  expect(box.read('half.js')).toBe(FIXED);
  await box.lapping(['undo', first.run.slice(-4)]);
  expect(box.read('half.js')).toBe(BUGGY);
});

describe('later edits', () => {
  test('are kept, on disk and in the index, even on the line after the fix', async () => {
    const box = withLongFile(MEND, { 'other.txt': 'a\n' });
    await box.lapping(RUN);
    box.write({ 'main.txt': lines({ 2: 'mended', 18: 'staged later' }), 'other.txt': 'b\n', 'new.txt': 'c\n' });
    box.git('add', 'main.txt', 'other.txt');
    box.write({ 'main.txt': lines({ 2: 'mended', 3: 'typed later', 18: 'staged later' }) });
    const edited = box.state();
    expect(await box.lapping(['undo'])).toMatchObject({ exitCode: 0, merged: ['main.txt'] });
    expect(box.read('main.txt')).toBe(lines({ 2: 'bug', 3: 'typed later', 18: 'staged later' }));
    expect(`${box.git('show', ':main.txt')}\n`).toBe(lines({ 18: 'staged later' }));
    expect(box.status()).toBe('MM main.txt\nM  other.txt\n?? new.txt');
    await box.lapping(['undo']);
    expect(box.state()).toEqual(edited);
  });

  test('that it would lose make it refuse, with nothing changed', async () => {
    const box = withLongFile({ ...MEND, write: { 'test/new.txt': 'new\n' } });
    await box.lapping(RUN);
    for (const edit of [
      { 'main.txt': lines({ 2: 'mended better' }) },
      { 'main.txt': null },
      { 'test/new.txt': 'new\nmine\n' },
    ]) {
      box.write(edit);
      await expectRefusal(box, `you have edited ${Object.keys(edit)[0]}`);
      box.git('checkout', '--', '.');
    }
    box.write({ 'main.txt': lines({ 2: 'only staged' }) });
    box.git('add', 'main.txt');
    box.write({ 'main.txt': lines({ 2: 'mended' }) });
    await expectRefusal(box, 'you have staged main.txt');
  });
});

test('it refuses to drop a commit that was pushed, tagged, built upon or amended, and says which', async () => {
  const box = committed(fixing());
  box.addRemote();
  const [commit] = (await box.lapping()).commits;
  const cases = [
    ['pushed to origin/feature', ['push', '--quiet'], ['push', '--quiet', '--force', 'origin', 'HEAD~1:feature']],
    ['part of the tag v1', ['tag', 'v1'], ['tag', '--delete', 'v1']],
    ['also on the branch stacked', ['branch', 'stacked'], ['branch', '-D', 'stacked']],
    ['checked out in the worktree', ['worktree', 'add', '--detach', '../linked'], ['worktree', 'remove', '../linked']],
    ['built upon', ['commit', '--allow-empty', '-m', 'More'], ['reset', '--soft', commit]],
    ['amended', ['commit', '--amend', '-m', 'Reworded'], ['reset', '--soft', commit]],
    ['main is checked out now', ['switch', 'main'], ['switch', 'feature']],
    ['bisect is under way', ['bisect', 'start'], ['bisect', 'reset']],
  ];
  for (const [words, act, takeBack] of cases) {
    box.git(...act);
    await expectRefusal(box, words);
    box.git(...takeBack);
  }
  box.write({ '.git/index.lock': '' });
  await expectRefusal(box, 'index.lock');
  box.write({ '.git/index.lock': null });
  expect((await box.lapping(['undo'])).outcome).toBe('undone');
});

test('it refuses once the user has committed fixes that the run left in the tree', async () => {
  const box = uncommitted(fixing());
  await box.lapping([...RUN, '--no-commit']);
  box.commit({}, 'Commit it myself');
  await expectRefusal(box, 'built upon');
});

test('an undo that was killed before it changed anything is not sprung on the next run', async () => {
  const box = uncommitted(fixing());
  await box.lapping(RUN);
  await killAt(box, 'undo-intended #1', ['undo']);
  const after = box.state();
  expect((await box.lapping([...RUN, '--uncommitted'])).verdict).toBe('empty');
  expect(box.state()).toEqual(after);
});

test("it refuses a run that has a commit of the user's between its own, and spells out the revert", async () => {
  const box = committed({
    review: [{ findings: [finding('bug')] }, { findings: [finding('no test', { file: 'test/a.js' })] }],
    fixes: { bug: { write: { 'half.js': FIXED } }, 'no test': { write: { 'test/a.js': 'test\n' } } },
  });
  await box.lapping(['--max-calls', '3']);
  box.commit({ 'mine.js': 'mine\n' }, 'Add my own file');
  const [first, second] = (await box.lapping(['resume', '--max-calls', '20'])).commits.map((id) => id.slice(0, 12));
  await expectRefusal(box, 'between the commits');
  expect((await box.lapping(['undo'])).error.suggestion).toContain(`\`git revert ${second} ${first}\``);
});
