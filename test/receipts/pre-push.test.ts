import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { committed, fixing } from '../support/scenario.ts';
import { amend, cloneOf, closeGaps, commitOnMain, finish, lines, NOTES, onBranch } from './support.ts';

/** `main` is on the remote without any receipt, and git's own hook runs the built CLI. */
function withHook(box) {
  box.git('switch', '--quiet', 'main');
  const remote = box.addRemote();
  box.git('switch', '--quiet', '-');
  box.hook('pre-push', `exec node "${BIN}" verify --pre-push "$@"`);
  return remote;
}

function push(box, ...args) {
  const { status, stdout, stderr } = spawnSync('git', ['push', ...args], {
    cwd: box.root,
    env: box.env,
    encoding: 'utf8',
  });
  return { isPushed: status === 0, said: stdout + stderr };
}

const pushed = (words) => ({ isPushed: true, said: expect.stringContaining(words) });
const held = (words) => ({ isPushed: false, said: expect.stringContaining(words) });

test('a new branch, more commits and a force push are checked for what the remote lacks', async () => {
  const box = onBranch();
  const remote = withHook(box);
  box.commit({ 'main.txt': lines({ 5: 'first' }) }, 'First');
  expect(push(box, 'origin', 'feature')).toEqual(held('1 of 1 commit in this push is not covered'));
  expect(push(box, '--no-verify', 'origin', 'feature').isPushed).toBe(true);

  box.commit({ 'second.txt': 'second\n' }, 'Second');
  await finish(box, '--base', 'HEAD~1');
  expect(push(box, 'origin', 'feature')).toEqual(pushed('1 commit in this push is covered'));

  await finish(box);
  commitOnMain(box, { 'theirs.txt': 'theirs\n' });
  push(box, '--no-verify', 'origin', 'main');
  box.git('rebase', '--quiet', 'main');
  expect(push(box, '--force', remote, 'HEAD:feature')).toEqual(pushed('2 commits in this push are covered'));

  // What this push replaces has never been fetched.
  const other = cloneOf(box);
  other.commit({ 'unseen.txt': 'unseen\n' }, 'Unseen');
  other.git('push', '--quiet', remote, 'feature');
  amend(box, { 'second.txt': 'edited\n' });
  expect(push(box, '--force', 'origin', 'feature')).toEqual(held('edited since it passed'));
});

test('deletions and notes pass, and a tag counts as its commit', async () => {
  const box = committed(fixing());
  withHook(box);
  await finish(box);
  box.git('tag', '--annotate', '--message', 'Early', 'early', 'HEAD~1');
  box.git('tag', 'a-blob', 'HEAD:half.js');
  const early = box.git('rev-parse', '--short=12', 'HEAD~1');
  const wayOn = `git checkout -b finish-${early.slice(0, 7)} ${early} && lapping finish --range`;
  expect(push(box, 'origin', 'early', 'feature')).toEqual(held(wayOn));
  expect(push(box, 'origin', 'a-blob', NOTES)).toEqual(pushed('there is no commit in this push'));
  expect(push(box, 'origin', 'feature')).toEqual(pushed('2 commits'));
  expect(push(box, 'origin', 'early')).toEqual(pushed('there is no commit'));
  expect(push(box, 'origin', ':feature', ':early')).toEqual(pushed('there is no commit'));
});

test('the command that is named closes the gap of a branch that is not checked out', async () => {
  const box = committed();
  box.git('switch', '--quiet', 'main');
  await closeGaps(box, 'main..feature');
  expect((await box.lapping(['verify', 'main..feature'])).verdict).toBe('pass');
});

test("the pre-commit framework's variables stand in for git's lines", async () => {
  const box = committed();
  withHook(box);
  const verify = async (env) => {
    const { exitCode, commits } = await box.lapping(['verify', '--pre-push'], { env });
    return [exitCode, commits.length];
  };
  const range = { PRE_COMMIT_FROM_REF: box.git('rev-parse', 'main'), PRE_COMMIT_TO_REF: box.head() };
  expect(await verify(range)).toEqual([10, 1]);
  expect(await verify({ PRE_COMMIT_LOCAL_BRANCH: 'refs/heads/feature', PRE_COMMIT_REMOTE_NAME: 'new' })).toEqual([
    10, 2,
  ]);
  await finish(box);
  expect(await verify(range)).toEqual([0, 1]);
  expect(await verify({ PRE_COMMIT_LOCAL_BRANCH: NOTES, PRE_COMMIT_REMOTE_BRANCH: NOTES })).toEqual([0, 0]);
  expect(await verify({ PRE_COMMIT_TO_REF: 'nowhere' })).toEqual([2, 0]);
});

test('input that is not from git is an error, and not an empty push', async () => {
  const report = await committed().lapping(['verify', '--pre-push', 'origin'], {
    stdin: 'pipe',
    input: 'main..HEAD\n',
  });
  expect([report.exitCode, report.error.message]).toEqual([2, expect.stringContaining('is not a line that git gives')]);
});
