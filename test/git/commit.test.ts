import { expect, test, vi } from 'vitest';
import { BEFORE, BUGGY, committed, FIXED, fixing, RUN, uncommitted } from '../support/scenario.ts';

const commitCount = (box) => Number(box.git('rev-list', '--count', 'HEAD'));

test("the user's hooks run, from their own hooksPath, with their own settings, and the objects are whole", async () => {
  const box = uncommitted(fixing());
  box.git('config', 'core.hooksPath', '../hooks');
  box.write(
    {
      '../hooks/pre-commit':
        '#!/bin/sh\ngit config core.hooksPath > ../seen\ngit diff --cached --name-only >> ../seen\n',
      '../hooks/commit-msg': '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n',
    },
    0o755,
  );
  await box.lapping(RUN);
  expect(box.read('../seen')).toBe('../hooks\nhalf.js\n');
  expect(box.message()).toBe('Halve numbers\n\nAssisted-by: Scripted one:one-1\nChange-Id: I1');
  box.write({ '.git/lapping': null });
  expect(box.git('fsck', '--strict', '--no-dangling')).toBe('');
});

test('signing applies', async () => {
  const box = uncommitted();
  // A scripted signer: git only stores what it prints.
  box.write(
    { '../sign': '#!/bin/sh\ncat > /dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho SCRIPTED-SIGNATURE\n' },
    0o755,
  );
  box.git('config', 'gpg.program', box.path('../sign'));
  box.git('config', 'commit.gpgSign', 'true');
  await box.lapping(RUN);
  expect(box.git('cat-file', 'commit', 'HEAD')).toContain('gpgsig SCRIPTED-SIGNATURE');
});

test.each([
  ['pre-commit', uncommitted],
  ['post-commit', committed],
])('in %s mode a refused commit is incomplete, keeps the fix, and resume makes it', async (_, create) => {
  const box = create(fixing());
  const before = commitCount(box);
  box.hook('pre-commit', 'echo "lint failed" >&2; exit 1');
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    exitCode: 20,
    commits: [],
    stopped: { detail: 'lint failed' },
  });
  expect([box.read('half.js'), box.status()]).toEqual([FIXED, ' M half.js']);
  box.hook('pre-commit', 'true');
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect([commitCount(box), box.calls().length]).toEqual([before + 1, 4]);
  expect(box.message()).toContain('Assisted-by');
});

test("a hook's `git add -A` cannot bring in what was not reviewed", async () => {
  const box = uncommitted();
  box.write({ '.env': 'KEY=1\n' });
  box.hook('pre-commit', 'git add -A');
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    stopped: { detail: expect.stringContaining('A hook added .env') },
  });
  expect([commitCount(box), box.status()]).toEqual([1, ' M half.js\n?? .env']);
});

test('a commit made meanwhile is not reverted', async () => {
  const box = uncommitted();
  box.hook(
    'pre-commit',
    'unset GIT_INDEX_FILE; echo x > other.js; git add other.js; git -c core.hooksPath=/dev/null commit -qm meanwhile',
  );
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    commits: [],
    stopped: { detail: expect.stringContaining('HEAD moved') },
  });
  expect([box.message(), box.read('half.js')]).toEqual(['meanwhile', BUGGY]);
});

test('what a hook rewrites is committed, and reported as unreviewed', async () => {
  const box = uncommitted();
  box.hook('pre-commit', 'echo "// formatted" >> half.js; git add half.js');
  const report = await box.lapping(RUN);
  expect(report.verdict).toBe('pass');
  expect(report.notes.join()).toContain('A commit hook changed half.js');
  expect(box.status()).toBe('');
});

test('edits that a dying hook had set aside are put back, or else kept where the report says', async () => {
  const box = uncommitted({}, { files: { 'other.js': 'a\n', 'third.js': 'b\n', 'gone.js': 'c\n' } });
  box.write({ 'other.js': 'unstaged work\n', 'third.js': 'more work\n', 'gone.js': null });
  box.hook('pre-commit', 'git checkout -- other.js gone.js; echo mangled > third.js; kill -9 $$');
  const { notes } = await box.lapping([...RUN, '--', 'half.js']);
  expect([box.read('other.js'), box.has('gone.js'), box.read('third.js')]).toEqual([
    'unstaged work\n',
    false,
    'mangled\n',
  ]);
  expect(box.filesUnder(/kept in (.*)\.$/m.exec(notes.join('\n'))[1])['third.js']).toBe('more work\n');
});

test('an interrupt lets a running hook finish', async () => {
  const box = uncommitted();
  box.hook('pre-commit', 'touch ../started; until [ -e ../go ]; do sleep 0.05; done; touch ../finished; exit 1');
  const running = box.spawn(RUN);
  await vi.waitFor(() => expect(box.has('../started')).toBe(true), 30_000);
  process.kill(running.pid, 'SIGTERM');
  box.write({ '../go': '' });
  expect((await running).exitCode).toBe(130);
  expect(box.has('../finished')).toBe(true);
});

test('killed just after the commit, resume adopts it and settles the index', async () => {
  const box = uncommitted(fixing());
  await killedJustAfterCommit(box);
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', commits: [box.head()] });
  expect([commitCount(box), box.status()]).toEqual([2, '']);
});

test.each([
  ['a stale index.lock', (box) => box.write({ '.git/index.lock': '' }), 'index.lock'],
  ['no identity', (box) => box.write({ '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' }), 'user.email'],
])('%s refuses the commit by name', async (_, arrange, words) => {
  const box = uncommitted();
  arrange(box);
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'incomplete', commits: [] });
  expect(JSON.stringify(report.stopped)).toContain(words);
});

test("a hook's `git add` cannot bring back a file that is being untracked, or take in an unstaged hunk", async () => {
  const untracking = uncommitted({}, { files: { '.env': 'KEY=1\n' } });
  untracking.git('rm', '--quiet', '--cached', '.env');
  untracking.hook('pre-commit', 'git add -A');
  expect((await untracking.lapping(RUN)).stopped.detail).toContain('A hook added .env');

  const partial = uncommitted();
  partial.git('add', 'half.js');
  partial.write({ 'half.js': `${BUGGY}// not yet\n` });
  partial.hook('pre-commit', 'git add half.js');
  expect((await partial.lapping([...RUN, '--staged'])).stopped.detail).toContain('the unstaged part of half.js');
  expect([commitCount(untracking), commitCount(partial)]).toEqual([1, 1]);
});

test.each([
  [{ 'new.js': 'new\n' }, 2],
  [{}, 1],
])('a staged bug that a fix undoes does not stay staged (other changes: %j)', async (others, commits) => {
  const box = uncommitted(fixing({ write: { 'half.js': BEFORE } }));
  box.write(others);
  box.git('add', '--all');
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect([commitCount(box), box.status()]).toEqual([commits, '']);
});

test('a fix does not cost the user content that only the index holds', async () => {
  const box = uncommitted(fixing({ write: { 'test/a.js': 'fixed\n' } }), { files: { 'test/a.js': 'a\n' } });
  box.write({ 'test/a.js': 'only staged\n' });
  box.git('add', 'test/a.js');
  box.write({ 'test/a.js': 'a\n' });
  expect((await box.lapping(RUN)).findings).toMatchObject([
    { outcome: 'open', reason: expect.stringContaining('staged content') },
  ]);
  expect(box.git('show', ':test/a.js')).toBe('only staged');
});

test('work that the user uncommits during a pause is not committed before it passes', async () => {
  const box = committed({ review: [{ exit: 75 }, { exit: 69 }] });
  await box.lapping();
  box.git('reset', '--soft', 'HEAD~1');
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'incomplete', mode: 'pre-commit', commits: [] });
});

async function killedJustAfterCommit(box) {
  box.hook('post-commit', 'kill -9 "$(cat ../pid)"; rm "$0"');
  const running = box.spawn(RUN);
  box.write({ '../pid': String(running.pid) });
  expect((await running).signal).toBe('SIGKILL');
}

test('a new run first settles the index that a killed one left, and does not take it for deletions', async () => {
  const box = uncommitted();
  box.write({ 'new.js': 'new\n' });
  await killedJustAfterCommit(box);
  expect((await box.lapping([...RUN, '--uncommitted'])).verdict).toBe('empty');
  expect([commitCount(box), box.status()]).toEqual([2, '']);
});

test('what was staged after the kill is not reset', async () => {
  const box = uncommitted();
  await killedJustAfterCommit(box);
  box.write({ 'half.js': 'only staged\n' });
  box.git('add', 'half.js');
  box.write({ 'half.js': BUGGY });
  await box.lapping(['resume']);
  expect(box.git('show', ':half.js')).toBe('only staged');
});
