import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Copy } from '../../src/git/copy.ts';
import { listIndex } from '../../src/git/index-listing.ts';
import { parseRawDiff } from '../../src/git/path-changes.ts';
import { createPathFilter } from '../../src/git/path-filter.ts';
import { currentBranch, headCommit, hooksDirectory, openRepository, readBearings } from '../../src/git/repository.ts';
import { takeSnapshot } from '../../src/git/snapshot.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { readIndex } from '../../src/git/user-index.ts';
import { listWorktree } from '../../src/git/worktree.ts';
import { Sandbox } from '../support/sandbox.ts';

const ODD = 'a "quoted\\ näme\n.js';
const LONG_AGO = 1_600_000_000;

afterEach(() => vi.unstubAllEnvs());

async function storeOf(box, name = 'store') {
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  return new TreeStore(await openRepository(box.root), join(box.directory, name));
}

describe('a later snapshot is what a first one would be, after', () => {
  const filter = createPathFilter({ source: 'everything', paths: [], exclude: [] }, [], {
    ignored: [],
    private: [],
    leftOut: [],
  });
  const look = async (store) => {
    const { snapshot, frozen } = await takeSnapshot(store, filter);
    return { ...snapshot, absent: frozen.listing.absent, staged: frozen.listing.staged };
  };
  const keepingTime = (box, name, text) => {
    box.write({ [name]: text });
    utimesSync(box.path(name), LONG_AGO, LONG_AGO);
  };
  const shout = (box) => box.write({ '.git/info/attributes': 'edited.js filter=shout\n' });
  const sparse = (box) => {
    box.git('sparse-checkout', 'set', 'elsewhere');
    box.write({ 'far/away.js': 'away\n' });
  };

  test.each([
    ['an edit that keeps the size and the time', (box) => keepingTime(box, 'edited.js', 'owt\n')],
    ['an edit to a file with an odd name', (box) => box.write({ [ODD]: 'ddo\n' })],
    ['a first edit to another file', (box) => box.write({ 'clean.js': 'naelc\n' })],
    ['a mode change', (box) => chmodSync(box.path('edited.js'), 0o755)],
    ['a deletion', (box) => box.write({ 'edited.js': null })],
    ['a new file', (box) => box.write({ 'new.js': '' })],
    ['staging', (box) => box.git('add', 'edited.js')],
    ['a commit', (box) => box.git('commit', '--quiet', '--allow-empty', '--message', 'Nothing')],
    ['a soft reset, which leaves the index alone', (box) => box.git('reset', '--soft', 'HEAD~1')],
    ['an attribute that turns a filter on', shout, (box) => box.git('config', 'filter.shout.clean', 'tr a-z A-Z')],
    ['a setting that turns a filter on', (box) => box.git('config', 'filter.shout.clean', 'tr a-z A-Z'), shout],
    [
      'an edit to a file that is assumed unchanged',
      (box) => box.write({ 'clean.js': 'hidden\n' }),
      (box) => box.git('update-index', '--assume-unchanged', 'clean.js'),
    ],
    ['the removal of a file outside a sparse cone', (box) => box.write({ far: null }), sparse],
  ])('%s', async (_, act, prepare = () => {}) => {
    const box = new Sandbox({ 'edited.js': 'one\n', 'far/away.js': 'away\n' });
    box.commit({ 'clean.js': 'clean\n' }, 'Add a file');
    keepingTime(box, 'edited.js', 'two\n');
    box.write({ [ODD]: 'odd\n' });
    prepare(box);
    const store = await storeOf(box);
    const before = await look(store);
    expect(await look(store)).toEqual(before);
    act(box);
    const after = await look(store);
    expect(after).not.toEqual(before);
    expect(after).toEqual(await look(await storeOf(box, 'fresh')));
  });
});

describe('a copy that was found intact before is still seen to have', () => {
  const at = ({ directory }, name) => join(directory, name);
  const notUtf8 = (copy) => Buffer.concat([Buffer.from(at(copy, 'x')), Buffer.from([0xff])]);
  function editWithIndex(copy, box) {
    writeFileSync(at(copy, 'a.js'), 'owt\n');
    box.git('-C', copy.directory, `--git-dir=${at(copy, '../measure')}`, '--work-tree=.', 'update-index', 'a.js');
  }
  function linkFolder(copy) {
    renameSync(at(copy, 'sub'), at(copy, '../moved'));
    symlinkSync('../moved', at(copy, 'sub'));
  }

  test.each([
    ['an edit of the same size', (copy) => writeFileSync(at(copy, 'a.js'), 'eno\n'), 'a.js'],
    ['an edit that its index was told of', editWithIndex, 'a.js'],
    ['a mode change', (copy) => chmodSync(at(copy, 'a.js'), 0o755), 'a.js'],
    ['a deletion', (copy) => rmSync(at(copy, ODD)), ODD],
    ['a new file that is ignored', (copy) => writeFileSync(at(copy, 'sub/new.log'), ''), 'sub/new.log'],
    ['a file where one was withheld', (copy) => writeFileSync(at(copy, 'withheld'), 'kept\n'), 'withheld'],
    ['a name that is not UTF-8 and reads like a given one', (copy) => writeFileSync(notUtf8(copy), ''), 'x\ufffd'],
    ['a link in the place of a folder', linkFolder, 'sub'],
    ['an empty .git', (copy) => mkdirSync(at(copy, 'sub/.git')), 'created sub/.git'],
  ])('%s', async (_, act, expected) => {
    const files = { 'a.js': 'one\n', 'sub/b.js': 'b\n', [ODD]: '', 'x\ufffd': '', withheld: 'kept\n' };
    const box = new Sandbox({ ...files, '.gitignore': '*.log\n' });
    const store = await storeOf(box);
    const copy = new Copy(join(box.tmp, 'copy'), store);
    const give = async () => copy.give(await store.treeOf(box.head()), (path) => path === 'withheld');
    await give();
    const intact = await copy.measure();
    expect(intact).toMatchObject({ changes: [], oddities: [], isMeasured: true });
    act(copy, box);
    const { changes, oddities, isMeasured } = await copy.measure();
    if (isMeasured) expect([...changes.map(({ path }) => path), ...oddities]).toContain(expected);
    else expect(oddities).toHaveLength(1);
    await give();
    expect(await copy.measure()).toEqual(intact);
  });
});

test.each([
  ['on a branch', () => {}],
  ['on a detached HEAD', (box) => box.git('switch', '--quiet', '--detach')],
  ['with no commit', (box) => box.git('switch', '--quiet', '--orphan', 'empty')],
  ['with a tag called HEAD', (box) => box.git('update-ref', 'refs/tags/HEAD', 'HEAD')],
  ['with a tag named like the branch', (box) => box.git('tag', 'main')],
  ['with a file called HEAD', (box) => box.write({ HEAD: '' })],
  ['with a newline in the path of the hooks', (box) => box.git('config', 'core.hooksPath', 'my\nhooks')],
])('%s, one question to git gives what three do', async (_, act) => {
  const box = new Sandbox({ 'a.js': '' });
  act(box);
  const { repository } = await storeOf(box);
  expect(await readBearings(repository)).toEqual({
    head: await headCommit(repository),
    branch: await currentBranch(repository),
    hooksDirectory: await hooksDirectory(repository),
  });
});

test("changes are git's own, also where a file and a folder swap places, and a ref is looked up anew", async () => {
  const box = new Sandbox({ a: 'a\n', 'b/c': 'c\n', 'd/e/f': 'f\n' });
  const store = await storeOf(box);
  const from = await store.treeOf('HEAD');
  box.write({ a: null, b: null, d: null });
  box.commit({ 'a/inner': 'a\n', b: 'b\n' }, 'Swap');
  const to = await store.treeOf('HEAD');
  expect(to).not.toBe(from);
  for (const renames of [false, true]) {
    const fields = await store.git.fields(['diff-tree', '-r', '-z', renames ? '-M' : '--no-renames', from, to]);
    expect(await store.changes(from, to, { renames })).toEqual(parseRawDiff(fields));
  }
});

test('a working tree is listed the same with one git process as with two', async () => {
  const box = new Sandbox({ 'tracked.log': 'one\n', '? gone': '', swapped: '' });
  box.commit({ '.gitignore': '*.log\n' }, 'Ignore logs');
  box.write({ 'tracked.log': 'two\n', 'new.log': '', '? gone': null, swapped: null, [ODD]: '' });
  box.write({ 'swapped/inner': '' });
  box.git('init', '--quiet', 'nested');
  const store = await storeOf(box);
  const tree = await store.treeOf(box.head());
  for (const isLarge of [false, true]) {
    const { dirty, nestedRepositories } = await store.withIndex('user', async (git) =>
      listWorktree(git, tree, { ...(await listIndex(git, tree)), isLarge }),
    );
    expect(nestedRepositories).toEqual(['nested']);
    expect(dirty.map(({ path, isUntracked }) => [path, isUntracked])).toEqual([
      ['? gone', false],
      ['swapped', false],
      ['tracked.log', false],
      [ODD, true],
      ['swapped/inner', true],
    ]);
  }
});

test('a blob of which only the start was read is whole the next time', async () => {
  const files = { small: 'small\n'.repeat(10), large: 'large\n'.repeat(100_000) };
  const box = new Sandbox(files);
  const store = await storeOf(box);
  const tree = await store.treeOf(box.head());
  for (const [path, { id }] of await store.entries(tree)) {
    for await (const start of store.objects.contents([id], 5)) expect(start.toString()).toBe(path);
    expect((await store.readTexts(tree, [path])).get(path)).toBe(files[path]);
  }
});

test.each([[['[id].js', ':(top)x', '-dash', 'sub', 'intended', 'missing', 'module/inside']], [[ODD, 'sub/a']], [[]]])(
  'the index entries of %j are those of the whole index',
  async (paths) => {
    const box = new Sandbox({ '[id].js': '', 'i.js': '', ':(top)x': '', '-dash': '', 'sub/a': '', [ODD]: '' });
    box.write({ intended: 'later\n' });
    box.git('add', '--intent-to-add', 'intended');
    box.git('update-index', '--add', '--cacheinfo', `160000,${box.head()},module`);
    const store = await storeOf(box);
    const whole = [...(await readIndex(store))];
    expect([...(await readIndex(store, undefined, paths))]).toEqual(whole.filter(([path]) => paths.includes(path)));
  },
);
