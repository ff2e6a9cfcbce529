import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mergePullRequest, openPullRequest } from '../../src/git/publish.ts';
import { pushBranch } from '../../src/git/push.ts';
import { openInProcess } from '../support/in-process.ts';
import { holdUp } from '../support/kill.ts';
import { isRunning, Sandbox } from '../support/sandbox.ts';

const { signal } = new AbortController();
const URL = 'https://forge.invalid/team/project/pull/7';

describe('a push', () => {
  async function withStep(...remotes) {
    const box = new Sandbox({ 'a.txt': 'a\n' });
    for (const name of remotes) box.addRemote(name);
    box.git('switch', '--quiet', '--create', 'step');
    const request = { branch: 'step', commit: box.commit({ 'b.txt': 'b\n' }, 'Add b'), base: 'main' };
    const repository = await openInProcess(box);
    return { box, ...request, push: (abort = signal) => pushBranch(repository, request, abort) };
  }

  test('sends that commit alone, whatever the settings add, and can be done twice', async () => {
    const { box, commit, push } = await withStep('origin');
    box.git('tag', '--annotate', '--message', 'One', 'v1');
    box.git('config', 'push.followTags', 'true');
    box.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/other/*');
    box.commit({ 'c.txt': 'c\n' }, 'Add c');
    expect([await push(), await push()]).toEqual(['origin', 'origin']);
    expect(box.git('ls-remote', '--refs', 'origin')).toBe(
      `${box.git('rev-parse', 'main')}\trefs/heads/main\n${commit}\trefs/heads/step`,
    );
    expect(box.git('rev-parse', 'origin/step')).toBe(commit);
  });

  test.each([
    [['origin', 'team'], {}, 'team'],
    [['origin', 'team'], { 'branch.main.remote': '.' }, 'origin'],
    [['team'], { 'branch.main.remote': '.' }, 'team'],
    [['fork', 'origin'], { 'remote.pushDefault': 'fork' }, 'fork'],
    [['fork', 'origin'], { 'remote.pushDefault': 'origin', 'branch.main.pushRemote': 'fork' }, 'fork'],
  ])('among %j, with %j, goes to %s', async (remotes, settings, expected) => {
    const { box, push } = await withStep(...remotes);
    for (const setting of Object.entries(settings)) box.git('config', ...setting);
    expect(await push()).toBe(expected);
    expect(box.git('branch', '--remotes', '--list', '*/step').trim()).toBe(`${expected}/step`);
  });

  test('needs a remote', async () => {
    await expect((await withStep()).push()).rejects.toThrow('There is no remote to push step to');
  });

  test("never overwrites someone else's commits", async () => {
    const { box, push } = await withStep('origin');
    const theirs = box.git('commit-tree', '-m', 'Theirs', 'HEAD^{tree}');
    box.git('push', '--quiet', 'origin', `${theirs}:refs/heads/step`);
    await expect(push()).rejects.toThrow('never forces');
    expect(box.git('ls-remote', 'origin', 'step')).toContain(theirs);
  });

  test("is refused by a pre-push hook, in the hook's words", async () => {
    const { box, push } = await withStep('origin');
    box.hook('pre-push', 'echo the tests are red; exit 1');
    await expect(push()).rejects.toThrow('the tests are red');
    expect(box.git('ls-remote', 'origin', 'step')).toBe('');
  });

  test('ends with its hook when it is interrupted', async () => {
    const { box, push } = await withStep('origin');
    box.addProgram('ps', '/bin/ps');
    const [held, controller] = [holdUp(box), new AbortController()];
    box.hook('pre-push', held.sh);
    const pushing = push(controller.signal);
    const hook = await held.reached();
    controller.abort(new Error('interrupted'));
    await expect(pushing).rejects.toThrow('interrupted');
    expect(isRunning(hook)).toBe(false);
  });
});

/** Installs a SCRIPTED `gh`, which gives these answers in turn. */
async function withGh(...answers) {
  const box = new Sandbox({ 'a.txt': 'a\n' });
  const log = join(box.directory, 'gh-calls');
  const script = `#!/usr/bin/env node
// A SCRIPTED gh.
const fs = require('node:fs');
const turn = fs.readFileSync(${JSON.stringify(log)}, 'utf8').split('\\n').length - 1;
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(process.argv.slice(2)) + '\\n');
const { json, stdout = JSON.stringify(json) ?? '', stderr = '', exit = 0 } = ${JSON.stringify(answers)}[turn];
console.log(stdout);
console.error(stderr);
process.exitCode = exit;
`;
  box.write({ [log]: '', [join(box.bin, 'gh')]: script }, 0o755);
  const calls = () =>
    box
      .read(log)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { box, calls, repository: await openInProcess(box) };
}

describe('opening a pull request', () => {
  const DRAFT = { branch: 'step', base: 'main', title: '--web $(x)', bodyFile: 'body.md' };
  const strangers = { url: `${URL}0`, isCrossRepository: true, headRepositoryOwner: { login: 'stranger' } };

  test("passes the title as text, and passes over a stranger's branch of the same name", async () => {
    const { repository, calls } = await withGh({ json: [strangers] }, { stdout: URL });
    expect(await openPullRequest(repository, DRAFT, signal)).toBe(URL);
    expect(calls()[1]).toEqual([
      'pr',
      'create',
      '--head=step',
      '--base=main',
      '--title=--web $(x)',
      '--body-file=body.md',
    ]);
  });

  test.each([
    [[{ json: [strangers, { url: URL, isCrossRepository: false }] }]],
    [
      [
        { json: [] },
        { exit: 1, stderr: `a pull request for branch "step" into branch "main" already exists:\n${URL}` },
      ],
    ],
  ])('reuses one that is open (%#)', async (answers) => {
    const { repository, calls } = await withGh(...answers);
    expect(await openPullRequest(repository, DRAFT, signal)).toBe(URL);
    expect(calls()).toHaveLength(answers.length);
  });

  test('from a fork names its owner, and knows its own again', async () => {
    const own = { ...strangers, url: URL, headRepositoryOwner: { login: 'Me' } };
    const { box, repository, calls } = await withGh({ json: [] }, { stdout: URL }, { json: [strangers, own] });
    box.git('remote', 'add', 'origin', 'git@forge.invalid:Me/project.git');
    box.git('remote', 'add', 'upstream', 'https://forge.invalid/team/project');
    for (const _ of [1, 2]) expect(await openPullRequest(repository, DRAFT, signal)).toBe(URL);
    expect(calls()[1]).toContain('--head=me:step');
  });

  test.each([
    ['not signed in', [{ exit: 4 }]],
    ['no GitHub repository', [{ exit: 1, stderr: 'none of the git remotes point to a known host. Use gh auth login' }]],
    ['not the JSON', [{ stdout: 'hello' }]],
    ['No commits between', [{ json: [] }, { exit: 1, stderr: 'No commits between main and step' }]],
    ['printed no address', [{ json: [] }, {}]],
  ])('fails with "%s"', async (words, answers) => {
    const { repository } = await withGh(...answers);
    await expect(openPullRequest(repository, DRAFT, signal)).rejects.toThrow(words);
  });

  test('needs gh', async () => {
    const repository = await openInProcess(new Sandbox());
    await expect(openPullRequest(repository, DRAFT, signal)).rejects.toThrow('`gh` is not on PATH');
  });
});

describe('merging a pull request', () => {
  const commit = 'a'.repeat(40);
  const view = (state, headRefOid = commit) => ({ json: { state, headRefOid } });
  const MERGE = ['pr', 'merge', URL, '--merge', `--match-head-commit=${commit}`];
  const merges = (calls) => calls().filter(([, verb]) => verb === 'merge');

  test.each([
    ['that is open', [view('OPEN'), {}, view('MERGED')], [MERGE]],
    ['whose answer is lost', [view('OPEN'), { exit: 1, stderr: 'HTTP 502' }, view('MERGED')], [MERGE]],
    ['that is merged already', [view('MERGED')], []],
  ])('%s succeeds', async (_, answers, expected) => {
    const { repository, calls } = await withGh(...answers);
    await mergePullRequest(repository, { url: URL, commit }, signal);
    expect(merges(calls)).toEqual(expected);
  });

  test.each([
    ['closed without being merged', [view('CLOSED')], []],
    ['not at the reviewed commit', [view('OPEN', 'b'.repeat(40))], []],
    ['waits in a merge queue', [view('OPEN'), {}, view('OPEN')], [MERGE]],
    [
      'policy prohibits',
      [view('OPEN'), { exit: 1, stderr: 'the base branch policy prohibits it' }, view('OPEN')],
      [MERGE],
    ],
  ])('fails with "%s"', async (words, answers, expected) => {
    const { repository, calls } = await withGh(...answers);
    await expect(mergePullRequest(repository, { url: URL, commit }, signal)).rejects.toThrow(words);
    expect(merges(calls)).toEqual(expected);
  });
});
