import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { holdUp, killAt } from '../support/kill.ts';
import {
  BUGGY,
  committed,
  FIXED,
  finding,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

// What people do with a repository between a stop and the next command.

const BROKEN = 'export const half = (n) => broken;\n';
const CHECK = 'case "$(cat half.js)" in *broken*) exit 1 ;; esac';
const lines = (changes) => numberedLines(20, changes);

describe('a check says nothing about a tree that changed under it', () => {
  test('when the change is stashed meanwhile, and popped', async () => {
    const box = uncommitted();
    const hold = holdUp(box);
    box.agents({ one: fixing({ write: { 'half.js': BROKEN } }) }, { checks: [`${hold.sh}; ${CHECK}`] });
    const running = box.lapping(RUN);
    await hold.reached();
    box.git('stash');
    hold.release();
    expect(await running).toMatchObject({ verdict: 'paused', checks: [] });
    box.git('stash', 'pop');
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'findings', commits: [] });
    expect(box.read('half.js')).toBe(BUGGY);
  });

  test('when one file is saved during two checks in a row', async () => {
    const box = uncommitted();
    const [first, second] = [holdUp(box, 'first'), holdUp(box, 'second')];
    box.agents({ one: {} }, { checks: [`if [ -e ../first ]; then ${second.sh}; else ${first.sh}; fi; ${CHECK}`] });
    for (const [args, hold, text] of [
      [RUN, first, BROKEN],
      [['resume'], second, FIXED],
    ]) {
      const running = box.lapping(args);
      await hold.reached();
      box.write({ 'half.js': text });
      hold.release();
      expect(await running).toMatchObject({ verdict: 'paused', commits: [] });
    }
    await box.lapping(['resume']);
    expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  });
});

describe('the rest of a landing is not written', () => {
  const FIX = { write: { 'test/extra.txt': null, 'test/a.txt': 'fixed\n' } };

  test.each([
    ['on another branch', (box) => box.commit({}, 'Make half divide its argument'), ['switch', '--quiet', 'main']],
    ['over a stash', () => {}, ['stash', '--include-untracked']],
  ])('%s', async (_, arrange, move) => {
    const box = uncommitted(fixing(FIX), { files: { 'test/a.txt': 'a\n' } });
    box.git('switch', '--quiet', '--create', 'feature');
    box.write({ 'test/extra.txt': 'extra\n' });
    arrange(box);
    await killAt(box, 'landing-intended #1', GOAL);
    box.git(...move);
    box.write({ 'hotfix.js': 'hotfix\n' });
    expect((await box.lapping(RUN)).notes.join()).toContain('You have moved on since');
    expect([box.committedPaths(), box.status()]).toEqual([['hotfix.js'], '']);
  });
});

test('resume waits for a stashed change to come back, and then still checks its fix', async () => {
  const box = uncommitted(fixing({ write: { 'half.js': BROKEN } }), { settings: { checks: [CHECK] } });
  await killAt(box, 'landed #1', RUN);
  box.git('stash');
  expect(await box.lapping(['resume'])).toMatchObject({
    exitCode: 30,
    stopped: { message: expect.stringContaining('stashed') },
  });
  box.git('stash', 'pop');
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'findings', commits: [] });
});

test.each(['rename half.js #1', 'commit-intended #1', 'checks-started #1'])(
  'a new run works after a kill at %s, an amend and a `git gc` that prunes the old HEAD',
  async (point) => {
    const box = committed(fixing(), { settings: { checks: ['true'] } });
    box.hook('pre-commit', 'true');
    await killAt(box, point, GOAL);
    box.git('commit', '--quiet', '--all', '--amend', '--message', 'Make half divide, reworded');
    box.collectGarbage();
    expect((await box.lapping(RUN)).verdict).toBe('pass');
  },
);

test('a repair that cannot be made names the way to give the run up', async () => {
  const box = uncommitted(fixing({ write: { 'half.js': FIXED, 'test/a.js': 'a\n' } }));
  await killAt(box, 'rename half.js #1', RUN);
  box.write({ [`.git/lapping/runs/${(await box.lapping(['status'])).run}/stored`]: null });
  const { error } = await box.lapping(RUN);
  rmSync(/delete (\S+)\.$/.exec(error.suggestion)[1], { recursive: true });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
});

test("resume does not pass when the user's next commit, from the stale index, took the fix out", async () => {
  const box = uncommitted(fixing());
  box.git('add', 'half.js');
  await killAt(box, 'end git commit #1', RUN);
  box.git('commit', '--quiet', '--message', 'From the stale index');
  expect(box.git('show', 'HEAD:half.js')).toBe(BUGGY.trim());
  await box.lapping(['resume']);
  expect([box.git('show', 'HEAD:half.js'), box.status()]).toEqual([FIXED.trim(), '']);
});

describe('hooks', () => {
  test.each([
    ['post-commit', {}, 'a day of work\n', 'They have been put back'],
    ['pre-commit', { 'other.txt': 'typed since\n' }, 'typed since\n', 'are kept in'],
  ])('edits that a killed %s hook had set aside are in the report of a new run', async (hook, edits, text, words) => {
    const box = uncommitted({}, { files: { 'other.txt': 'other\n' } });
    const args = [...RUN, '--uncommitted', '--exclude', 'other.txt'];
    box.write({ 'other.txt': 'a day of work\n' });
    box.hook(hook, 'rm "$0"; git checkout --quiet -- other.txt; kill -9 0');
    await box.spawn(args, { detached: true });
    box.write(edits);
    expect((await box.lapping(args)).notes.join()).toContain(words);
    expect(box.read('other.txt')).toBe(text);
  });

  test('a post-commit hook that amends is reported as unreviewed, and undone with a word about it', async () => {
    const box = uncommitted();
    const before = box.state();
    box.hook(
      'post-commit',
      'rm "$0"; echo "// stamped" >> half.js; echo 1 > stamp; git add -A; git commit -q --amend --no-edit --no-verify',
    );
    expect(await box.lapping(RUN)).toMatchObject({
      commits: [box.head()],
      unreviewed: [{ paths: ['half.js', 'stamp'] }],
    });
    expect(box.status()).toBe('');
    expect((await box.spawn(['undo'])).stdout).toContain('what changed in half.js, stamp while commit hooks ran');
    expect(box.state({ except: ['stamp'] })).toEqual(before);
  });
});

describe('undo', () => {
  test('one that was killed before it began drops no commit later, though a fix changed only a mode', async () => {
    const fix = { write: { 'half.js': FIXED }, operations: [{ action: 'make-executable', path: 'test/run.sh' }] };
    for (const flags of [[], ['--no-commit']]) {
      const box = uncommitted(fixing(fix), { files: { 'test/run.sh': 'true\n' } });
      await box.lapping([...RUN, ...flags]);
      await killAt(box, 'undo-intended #1', ['undo']);
      const before = box.state();
      box.agents({ one: {} }, { receipts: false });
      expect((await box.lapping(['--stages', 'rules', '--uncommitted', '--no-commit'])).notes.join()).toContain(
        'was dropped',
      );
      expect(box.state()).toEqual(before);
    }
  });

  test('a checkout that only changed line ends is no edit', async () => {
    const fix = { replace: [['main.txt', 'bug', 'mended']], write: { 'test/new.txt': 'new\n' } };
    const box = new Scenario({ 'main.txt': lines() }).agents({ one: fixing(fix, { file: 'main.txt', line: 2 }) });
    box.git('config', 'core.autocrlf', 'true');
    box.git('switch', '--quiet', '--create', 'feature');
    box.write({ 'main.txt': lines({ 2: 'bug' }) });
    await box.lapping(RUN);
    for (const branch of ['main', 'feature']) box.git('switch', '--quiet', branch);
    await box.lapping(['undo']);
    expect([box.read('main.txt'), box.has('test')]).toEqual([lines({ 2: 'bug' }).replaceAll('\n', '\r\n'), false]);
  });

  test('a redo whose run was resumed since is not undone by halves', async () => {
    const box = uncommitted({
      review: [{ findings: [finding('bug')] }, { findings: [finding('no test', { file: 'test/a.js' })] }],
      fixes: { bug: { write: { 'half.js': FIXED } }, 'no test': { write: { 'test/a.js': 'test\n' } } },
    });
    const before = box.state();
    const { run } = await box.lapping([...RUN, '--max-calls', '3']);
    await box.lapping(['undo']);
    const redo = await box.lapping(['undo']);
    await box.lapping(['resume', '--max-calls', '20']);
    expect((await box.lapping(['undo', redo.run])).error.suggestion).toContain(`lapping undo ${run}`);
    await box.lapping(['undo', run]);
    expect(box.state()).toEqual(before);
  });

  test.each([
    ['with git', 'kill -INT 0'],
    ['after git has died of it', '(sleep 0.1; kill -INT $PPID) > /dev/null 2>&1 & kill -INT $$'],
  ])('Ctrl-C halfway through lets it come to its end, when lapping hears it %s', async (_, kill) => {
    const box = uncommitted(fixing());
    const before = box.state();
    await box.lapping(RUN);
    const interrupt = `case "$*" in *--index-info*) if rm ../interrupt 2> /dev/null; then ${kill}; sleep 5; fi ;; esac`;
    box.write({ '../bin/git': null, '../interrupt': '' });
    box.write({ '../bin/git': `#!/bin/sh\n${interrupt}\nexec ${findProgram('git')} "$@"\n` }, 0o755);
    expect((await box.lapping(['undo'], { detached: true })).outcome).toBe('undone');
    expect([box.has('../interrupt'), box.state()]).toEqual([false, before]);
  });
});
