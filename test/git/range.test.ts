import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  BEFORE,
  BUGGY,
  committed,
  FIXED,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

/** The change set that a run would cover, or its error. */
async function covered(box, ...args) {
  const report = await box.lapping(['contract', ...GOAL, ...args]);
  return report.files ?? report.error.message;
}

describe('the base', () => {
  test('of a feature branch is where it left the default branch, however that has moved on', async () => {
    const box = committed();
    box.git('switch', '--quiet', 'main');
    box.commit({ 'later.js': 'later\n' }, 'Later');
    box.git('switch', '--quiet', 'feature');
    expect(await covered(box)).toEqual(['half.js']);
    box.git('switch', '--quiet', '--detach');
    expect(await covered(box)).toEqual(['half.js']);
  });

  test("is the remote's when the local default branch is stale or missing, whatever the remote's name", async () => {
    const box = new Scenario({ 'half.js': BEFORE });
    box.commit({ 'theirs.js': 'theirs\n' }, 'Theirs');
    box.addRemote('upstream');
    box.git('switch', '--quiet', '--create', 'feature');
    box.commit({ 'half.js': BUGGY }, 'Mine');
    box.git('branch', '--force', 'main', 'main~1');
    expect(await covered(box)).toEqual(['half.js']);
    box.git('branch', '-D', 'main');
    expect(await covered(box)).toEqual(['half.js']);
  });

  test('follows origin/HEAD to a default branch named trunk, and is not the pushed part of the branch itself', async () => {
    const box = new Scenario({ 'half.js': BEFORE }, ['--initial-branch=trunk']);
    box.addRemote();
    box.git('remote', 'set-head', 'origin', 'trunk');
    box.git('switch', '--quiet', '--create', 'feature');
    box.commit({ 'pushed.js': 'pushed\n' }, 'Pushed');
    box.git('push', '--quiet', '--set-upstream', 'origin', 'feature:renamed');
    box.commit({ 'half.js': BUGGY }, 'Local');
    expect(await covered(box)).toEqual(['half.js', 'pushed.js']);
  });

  test("of a stacked branch is the nearest ancestor branch, unless its pull request's is another", async () => {
    const box = committed();
    box.git('switch', '--quiet', '--create', 'stacked');
    box.commit({ 'top.js': 'top\n' }, 'Top');
    box.addRemote();
    expect(await covered(box)).toEqual(['top.js']);
    // A scripted stand-in for the GitHub CLI.
    box.write({ [join(box.bin, 'gh')]: `#!/bin/sh\necho '{"baseRefName":"main","state":"OPEN"}'\n` }, 0o755);
    expect(await covered(box)).toEqual(['half.js', 'top.js']);
  });

  test('of the default branch is its upstream; only a range that resolved and holds nothing is empty', async () => {
    const box = new Scenario({ 'half.js': BEFORE });
    box.addRemote();
    box.write({ '.env': 'KEY=1\n' });
    expect(await box.lapping()).toMatchObject({
      verdict: 'empty',
      exitCode: 0,
      skippedFiles: [{ path: '.env', reason: 'private' }],
    });
    box.write({ '.env': null });
    box.commit({ 'half.js': BUGGY }, 'Unpushed');
    expect(await covered(box)).toEqual(['half.js']);
  });
});

describe('a failed lookup is an error that names its cause, never empty', () => {
  test.each([
    ['no upstream', () => {}, [], 'has no upstream'],
    ['no default branch', (box) => box.git('branch', '--move', 'trunk'), [], 'No default branch'],
    [
      'a gone upstream',
      (box) => [box.addRemote(), box.git('update-ref', '-d', 'refs/remotes/origin/main')],
      [],
      'origin/main, is gone',
    ],
    ['an unknown ref', () => {}, ['--base', 'nowhere'], '"nowhere"'],
    ['a ref that is an option', () => {}, ['--base=--all'], '"--all"'],
    ['a range that is none', () => {}, ['--range', 'HEAD'], 'not a range'],
    ['a mistyped path in a dirty tree', (box) => box.write({ 'half.js': BUGGY }), ['--', 'hafl.js'], 'hafl.js'],
    ['a path that matches nothing', () => {}, ['--uncommitted', '--', 'hafl.js'], 'hafl.js'],
  ])('%s', async (_, arrange, args, words) => {
    const box = new Scenario({ 'half.js': BEFORE });
    arrange(box);
    expect(await box.lapping(args)).toMatchObject({
      verdict: 'error',
      exitCode: 2,
      error: { message: expect.stringContaining(words), suggestion: expect.stringMatching(/\w/) },
    });
  });

  test('a shallow clone without the merge base', async () => {
    const box = committed();
    box.git('switch', '--quiet', 'main');
    box.git(
      'clone',
      '--quiet',
      '--depth=1',
      '--no-single-branch',
      '--branch=feature',
      `file://${box.root}`,
      '../shallow',
    );
    expect((await box.lapping(['-C', '../shallow'])).error.suggestion).toContain('--unshallow');
  });

  test('but with uncommitted changes the run goes on from HEAD, and says so', async () => {
    expect((await uncommitted().lapping(RUN)).notes.join()).toMatch(/no upstream.*from HEAD/);
  });
});

test('a stray edit on a feature branch takes in the commits that no run has passed, and only those', async () => {
  const box = committed();
  box.write({ 'stray.js': 'stray\n' });
  const first = await box.lapping(RUN);
  expect(first.stderr.split('\n')[0]).toBe('Covering 1 commit, 1 untracked, against main (pre-commit)');
  expect(box.calls()[0].files).toEqual(['half.js', 'stray.js']);

  box.commit({ 'unpassed.js': 'unpassed\n' }, 'Unpassed');
  await box.lapping(['--stages', 'rules']);
  box.write({ 'stray.js': 'edited\n' });
  expect(await covered(box)).toEqual(['stray.js', 'unpassed.js']);
  expect(await covered(box, '--uncommitted')).toEqual(['stray.js']);
  expect(await covered(box, '--base', 'main')).toEqual(['half.js', 'stray.js', 'unpassed.js']);
});

test('--range needs to end at HEAD and a clean tree', async () => {
  const box = committed();
  box.commit({ 'top.js': 'top\n' }, 'Top');
  expect(await covered(box, '--range', 'HEAD~1..HEAD')).toEqual(['top.js']);
  expect(await covered(box, '--range', 'main..HEAD~1')).toContain('not HEAD');
  box.write({ 'top.js': 'dirty\n' });
  expect(await covered(box, '--range', 'main..feature')).toContain('clean working tree');
});

describe('only what is chosen is committed', () => {
  test('--staged: the fix joins the staged hunk, and the unstaged hunk stays in the tree', async () => {
    const box = new Scenario({ 'half.js': numberedLines(20) }).agents({
      one: fixing({ replace: [['half.js', 'staged', 'fixed']] }),
    });
    box.write({ 'half.js': numberedLines(20, { 1: 'staged' }) });
    box.git('add', 'half.js');
    box.write({ 'half.js': numberedLines(20, { 1: 'staged', 20: 'later' }), 'new.js': 'new\n' });
    expect((await box.lapping([...RUN, '--staged'])).verdict).toBe('pass');
    expect(box.calls()[0].diff).not.toContain('later');
    expect(box.git('show', 'HEAD:half.js')).toBe(numberedLines(20, { 1: 'fixed' }).trim());
    expect(box.read('half.js')).toBe(numberedLines(20, { 1: 'fixed', 20: 'later' }));
    expect(box.status()).toBe(' M half.js\n?? new.js');
  });

  test('--staged: a fix that clashes with an unstaged edit is parked, and the edit is kept', async () => {
    const box = uncommitted(fixing());
    box.git('add', 'half.js');
    box.write({ 'half.js': 'my next idea\n' });
    expect(await box.lapping([...RUN, '--staged'])).toMatchObject({
      verdict: 'findings',
      findings: [{ outcome: 'open', parkedPatch: expect.any(String) }],
    });
    expect(box.read('half.js')).toBe('my next idea\n');
  });

  test('paths, from a subfolder: other staged files stay staged, and a new test is reviewed and committed', async () => {
    const script = fixing({ write: { 'app/[id].js': FIXED, 'test/id.test.js': 'a test\n' } }, { file: 'app/[id].js' });
    const box = new Scenario({ 'app/[id].js': BEFORE, 'other.js': 'a\n' }).agents({ one: script });
    box.write({ 'app/[id].js': BUGGY, 'other.js': 'b\n' });
    box.git('add', 'other.js');
    expect((await box.lapping([...RUN, '--', '[id].js'], { cwd: box.path('app') })).verdict).toBe('pass');
    expect(box.calls('review').map(({ files }) => files)).toEqual([
      ['app/[id].js'],
      ['app/[id].js', 'test/id.test.js'],
    ]);
    expect(box.committedPaths()).toEqual(['app/[id].js', 'test/id.test.js']);
    expect(box.status()).toBe('M  other.js');
  });

  test.each([
    [['--staged'], 'half.js'],
    [['--', 'half.js'], 'test/a.js'],
  ])('with %j, a fix in %s that the user mends is committed as mended', async (args, path) => {
    const box = uncommitted(fixing({ write: { 'half.js': FIXED, [path]: `${FIXED}broken\n` } }));
    box.git('add', 'half.js');
    expect((await box.lapping([...RUN, '--max-calls', '3', ...args])).verdict).toBe('paused');
    box.write({ [path]: 'mended\n' });
    expect((await box.lapping(['resume', '--max-calls', '9'])).verdict).toBe('pass');
    expect(box.calls('review').at(-1).since).toContain('+mended');
    expect([box.git('show', `HEAD:${path}`), box.status()]).toEqual(['mended', '']);
  });

  test('--exclude, also for what the range has committed', async () => {
    const box = committed();
    box.commit({ 'docs/a.txt': 'a\n' }, 'Write the docs');
    box.write({ 'deep/notes.txt': 'notes\n', 'new.js': 'new\n' });
    await box.lapping([...RUN, '--exclude', '*.txt']);
    expect(box.calls()[0].files).toEqual(['half.js', 'new.js']);
    expect(box.status()).toBe('?? deep/notes.txt');
  });
});

test('a repository with no commit gets its first', async () => {
  const box = new Scenario().agents({ one: fixing() });
  box.write({ 'half.js': BUGGY });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', base: null });
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  expect(box.status()).toBe('');
});

test('a SHA-256 repository works', async () => {
  const box = new Scenario({ 'half.js': BEFORE }, ['--object-format=sha256']).agents({ one: fixing() });
  box.write({ 'half.js': BUGGY });
  expect((await box.lapping(RUN)).commits[0]).toHaveLength(64);
});

test('a linked worktree has runs of its own', async () => {
  const box = uncommitted(fixing());
  box.git('worktree', 'add', '--quiet', '../linked');
  box.write({ '../linked/half.js': BUGGY });
  expect((await box.lapping([...RUN, '-C', '../linked'])).verdict).toBe('pass');
  expect([box.read('../linked/half.js'), box.read('half.js')]).toEqual([FIXED, BUGGY]);
  expect((await box.lapping(['diff'])).error.message).toContain('no run yet');
});

test('a merge under way is refused', async () => {
  const box = committed();
  box.git('switch', '--quiet', 'main');
  box.git('merge', '--no-commit', '--no-ff', 'feature');
  expect((await box.lapping(RUN)).error).toMatchObject({
    message: expect.stringContaining('merge is under way'),
    suggestion: expect.stringContaining('git merge --abort'),
  });
});
