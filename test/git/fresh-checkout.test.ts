import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkOutFresh } from '../../src/git/fresh-checkout.ts';
import { lendDependencies } from '../../src/git/lend-dependencies.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { openInProcess } from '../support/in-process.ts';
import { Sandbox } from '../support/sandbox.ts';

/** Checks out `head` with `new.txt`, which only the store has. */
async function checkOut(box, { head = box.head(), env = {} } = {}) {
  const store = new TreeStore(await openInProcess(box, env), join(box.directory, 'store'));
  const added = { mode: '100644', id: await store.write(Buffer.from('new\n')) };
  const tree = await store.edit(await store.treeOf(head), new Map([['new.txt', added]]));
  const root = join(box.tmp, 'fresh');
  await checkOutFresh(store, root, { head, tree });
  return Object.assign(Object.create(box), { root, tree, lend: () => lendDependencies(store.repository, root) });
}

function link(box, links) {
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(box.path(name)), { recursive: true });
    symlinkSync(target, box.path(name));
  }
}

test("it holds the tree with its links and modes, and nothing done in it reaches the user's repository", async () => {
  const box = new Sandbox();
  box.write({ 'run.sh': 'true\n' }, 0o755);
  link(box, { shortcut: 'run.sh' });
  box.commit({ 'a.txt': 'a\n' }, 'Start');
  box.git('tag', '--annotate', '--message', 'One', 'v1');
  box.addRemote();
  box.write({ 'a.txt': 'uncommitted\n' });
  for (const name of ['post-checkout', 'post-index-change', 'reference-transaction', 'pre-commit'])
    box.hook(name, `touch ${box.directory}/hooked`);
  box.git('config', '--global', 'core.hooksPath', box.path('.git/hooks'));
  const before = box.filesUnder('.');

  const fresh = await checkOut(box);
  expect([fresh.read('a.txt'), fresh.status(), fresh.git('write-tree')]).toEqual(['a\n', 'A  new.txt', fresh.tree]);
  expect([fresh.head(), fresh.git('branch', '--show-current'), fresh.git('describe')]).toEqual([box.head(), '', 'v1']);
  expect(readlinkSync(fresh.path('shortcut'))).toBe('run.sh');
  expect(statSync(fresh.path('run.sh')).mode & 0o100).toBe(0o100);
  expect(fresh.git('remote')).toBe('');
  fresh.commit({ 'a.txt': 'other\n' }, 'Commit in a test');
  fresh.git('branch', '--force', 'main');
  fresh.git('config', 'core.hooksPath', '.husky');
  fresh.collectGarbage();
  expect(box.filesUnder('.')).toEqual(before);
  expect(box.has('../hooked')).toBe(false);
});

test('it replaces what is there, and follows no link out of it', async () => {
  const box = new Sandbox({ 'src/a.txt': 'a\n' });
  const before = box.filesUnder('.');
  link(box, { [join(box.tmp, 'fresh')]: box.root });
  const first = await checkOut(box);
  first.write({ src: null, '.git': null, 'locked/left.txt': 'left\n' });
  link(first, { src: box.path('src'), '.git': box.path('.git'), 'locked/out': box.root });
  chmodSync(first.path('locked'), 0o500);
  const second = await checkOut(box);
  expect(Object.keys(second.state().files).sort()).toEqual(['new.txt', 'src/a.txt']);
  expect(box.filesUnder('.')).toEqual(before);
});

function clone(box, ...flags) {
  box.git('config', 'uploadpack.allowFilter', 'true');
  box.git('clone', '--quiet', ...flags, `file://${box.root}`, '../clone');
  box.root = join(box.directory, 'clone');
}

function linkWorktree(box) {
  box.git('worktree', 'add', '--quiet', '../linked');
  box.root = join(box.directory, 'linked');
}

test.each([
  ['a shallow clone', [], (box) => clone(box, '--depth=1')],
  ['a blobless, sparse clone', [], (box) => clone(box, '--filter=blob:none', '--sparse')],
  ['a sha256 repository', ['--object-format=sha256'], () => {}],
  ['a linked worktree', [], linkWorktree],
])('it works from %s', async (_, initArgs, arrange) => {
  const box = new Sandbox({ 'src/a.txt': 'old\n' }, initArgs);
  box.commit({ 'src/a.txt': 'a\n' }, 'Go on');
  arrange(box);
  const fresh = await checkOut(box);
  expect([fresh.read('src/a.txt'), fresh.status()]).toEqual(['a\n', 'A  new.txt']);
  expect(fresh.git('log', '--format=%H')).toBe(box.git('log', '--format=%H'));
  fresh.write({ 'src/a.txt': 'edited\n' });
  expect(fresh.git('diff', 'HEAD')).toContain('-a\n+edited');
});

test('it works before the first commit, and from a hook', async () => {
  const box = new Sandbox({ 'a.txt': 'a\n' });
  const before = box.filesUnder('.');
  const env = { GIT_DIR: box.path('.git'), GIT_INDEX_FILE: box.path('.git/index') };
  const fresh = await checkOut(box, { head: null, env });
  expect(fresh.git('status', '--short', '--branch')).toBe('## No commits yet on main\nA  new.txt');
  expect(box.filesUnder('.')).toEqual(before);
});

test("a filter applies, with what it keeps in the user's git directory", async () => {
  const box = new Sandbox({ '.gitattributes': '*.big filter=store\n', 'data.big': 'pointer\n' });
  box.write({ '.git/contents/pointer': 'the real content\n' });
  box.git('config', 'filter.store.smudge', 'cat "$(git rev-parse --git-dir)/contents/$(cat)"');
  expect((await checkOut(box)).read('data.big')).toBe('the real content\n');
});

test('only dependency folders that git ignores are lent, and they leave the checkout clean', async () => {
  const box = new Sandbox({
    '.gitignore': 'node_modules/\n/vendor/bundle\ndist\n',
    'web/a.js': '',
    'vendor/kept.rb': '',
  });
  box.write({
    ...{ 'node_modules/one/index.js': '1', 'node_modules/.cache/stale': '', 'web/node_modules/two/index.js': '2' },
    ...{ '.venv/.gitignore': '*\n', '.venv/bin/python': '3', 'vendor/bundle/gem.rb': '4' },
    ...{ 'venv/not-ignored': '', 'vendor/draft.rb': '', 'dist/built.js': '', 'absent/node_modules/three/index.js': '' },
  });
  const fresh = await checkOut(box);
  expect(await fresh.lend()).toEqual(['.venv', 'node_modules', 'vendor/bundle', 'web/node_modules']);
  const lent = [
    'node_modules/one/index.js',
    'web/node_modules/two/index.js',
    '.venv/bin/python',
    'vendor/bundle/gem.rb',
  ];
  expect(lent.map((path) => fresh.read(path))).toEqual(['1', '2', '3', '4']);
  expect([fresh.status(), fresh.has('node_modules/.cache')]).toEqual(['A  new.txt', false]);
  await checkOut(box);
  expect(lent.map((path) => box.read(path))).toEqual(['1', '2', '3', '4']);
});

test("a workspace's links lead to the checkout's code, not the user's", async () => {
  const box = new Sandbox({ '.gitignore': 'node_modules\n', 'lib/index.js': 'console.log("old")', 'app/main.js': '' });
  box.write({
    'lib/index.js': 'console.log("new")',
    'node_modules/.pnpm/dep@1/node_modules/dep/index.js': 'console.log("dep")',
  });
  link(box, {
    'node_modules/@team/lib': '../../lib',
    'node_modules/.bin/lib': '../@team/lib/index.js',
    'app/node_modules/lib': box.path('lib'),
    'app/node_modules/dep': '../../node_modules/.pnpm/dep@1/node_modules/dep',
  });
  const fresh = await checkOut(box);
  await fresh.lend();
  const printed = (name) =>
    execFileSync('node', ['--require', name, 'main.js'], { cwd: fresh.path('app'), env: box.env, encoding: 'utf8' });
  expect(['@team/lib', '../node_modules/.bin/lib', 'lib', 'dep'].map(printed).join('')).toBe('old\nold\nold\ndep\n');
});
