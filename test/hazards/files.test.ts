import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FIXED, fixing, numberedLines, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import {
  addSubmodule,
  belongings,
  configure,
  each,
  fates,
  fixingEach,
  mend,
  mending,
  ONE_ROUND,
  stored,
} from './support.ts';

const modes = (box) => box.git('ls-tree', '-r', '--format=%(objectmode) %(path)', 'HEAD').split('\n');

test('fixes land in renamed, intent-to-add, assume-unchanged and executable files, and where a file became a folder', async () => {
  const fixed = ['assumed.js', 'intended.js', 'renamed.js', 'tool.sh', 'was-file/a.js', 'was-folder'];
  const script = mending(...fixed);
  // The first fix also turns a file into a folder of its name, and the reverse.
  script.fixes['fault 1'].sh = 'rm -r test/*; mkdir test/file; echo a > test/file/a; echo b > test/folder';
  const box = new Scenario({
    ...each(['test/file', 'test/folder/x'], 'old\n'),
    ...each(['assumed.js', 'deleted.js', 'mode-only.sh', 'tool.sh', 'was-file', 'was-folder/a.js'], 'old\n'),
    'moved.js': numberedLines(20),
  }).agents({ one: script });
  box.git('update-index', '--assume-unchanged', 'assumed.js');
  box.git('mv', 'moved.js', 'renamed.js');
  box.write(each(['deleted.js', 'was-file', 'was-folder'], null));
  box.write({ ...each(fixed, 'bug\n'), 'renamed.js': `${numberedLines(20)}bug\n` });
  box.git('add', '--intent-to-add', 'intended.js');
  for (const path of ['mode-only.sh', 'tool.sh']) chmodSync(box.path(path), 0o750);

  const report = await box.lapping(RUN);
  expect([report.verdict, fates(report)]).toEqual(['pass', each(fixed, 'fixed')]);
  const { diff } = box.calls()[0];
  expect(diff).toContain('rename from moved.js\nrename to renamed.js');
  expect(diff).toContain('b/deleted.js\ndeleted file mode');
  expect(diff).toContain('b/mode-only.sh\nold mode 100644\nnew mode 100755');
  expect(modes(box)).toEqual([
    '100644 assumed.js',
    '100644 intended.js',
    '100755 mode-only.sh',
    '100644 renamed.js',
    '100644 test/file/a',
    '100644 test/folder',
    '100755 tool.sh',
    '100644 was-file/a.js',
    '100644 was-folder',
  ]);
  for (const path of fixed) expect([box.read(path).slice(-4), stored(box, path)]).toEqual(['fix\n', box.read(path)]);
  expect([statSync(box.path('tool.sh')).mode & 0o777, box.status()]).toEqual([0o750, '']);
  expect(box.git('ls-files', '-v', 'assumed.js')).toBe('h assumed.js');
});

test('with --staged, intent-to-add stays intent, and a file renamed on disk is not made again by its fix', async () => {
  const box = new Scenario(each(['a.js', 'b.js'], 'old\n')).agents({ one: mending('a.js', 'b.js') }, ONE_ROUND);
  box.write({ ...each(['a.js', 'b.js'], 'bug\n'), 'intended.js': 'later\n' });
  box.git('add', 'a.js', 'b.js');
  box.git('add', '--intent-to-add', 'intended.js');
  box.write({ 'b.js': null, 'c.js': 'bug\n' });
  expect(fates(await box.lapping([...RUN, '--staged']))).toEqual({
    'a.js': 'fixed',
    'b.js': expect.stringContaining('b.js is no longer a file'),
  });
  expect(box.calls()[0].files).toEqual(['a.js', 'b.js']);
  expect((await box.lapping(['resume', '--decide', 'F2=dismiss:moved'])).verdict).toBe('pass');
  expect([stored(box, 'a.js'), box.status()]).toEqual(['fix\n', ' D b.js\n A intended.js\n?? c.js']);
});

test('skip-worktree marks outlast the commit, so local edits and files outside the cone stay out of the next one', async () => {
  const box = new Scenario({ 'test/local.js': numberedLines(9, { 1: 'bug' }), 'far.js': 'old\n', 'half.js': '' });
  box.agents({ one: fixing(mend('test/local.js')) }, ONE_ROUND);
  box.write({ 'far.js': 'new\n', 'half.js': BUGGY });
  box.git('add', 'far.js');
  box.git('update-index', '--skip-worktree', 'test/local.js', 'far.js');
  box.write({ 'test/local.js': numberedLines(9, { 1: 'bug', 9: 'only here' }), 'far.js': null });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect(stored(box, 'test/local.js')).toBe(numberedLines(9, { 1: 'fix' }));
  expect(box.read('test/local.js')).toBe(numberedLines(9, { 1: 'fix', 9: 'only here' }));
  expect([stored(box, 'far.js'), box.status()]).toEqual(['new\n', '']);
});

test('links out of the tree are reviewed as their text, and no fix is written through one', async () => {
  const box = new Scenario({ 'half.js': '' });
  box.write({ '../outside/file.js': 'OUTSIDE bug\n' });
  symlinkSync(box.path('../outside/file.js'), box.path('absolute.js'));
  symlinkSync('../outside', box.path('folder'));
  mkdirSync(box.path('test'));
  box.write({ '.git/info/exclude': 'test/ignored\n' });
  symlinkSync('../../outside', box.path('test/ignored'));
  const fixes = {
    'absolute.js': { write: { 'absolute.js': 'overwritten\n' } },
    folder: { write: { 'test/ignored/file.js': 'overwritten\n' } },
  };
  box.agents({ one: fixingEach(fixes) });
  const before = belongings(box);
  expect(fates(await box.lapping(RUN))).toEqual({
    'absolute.js': expect.stringContaining('symbolic link'),
    folder: expect.stringMatching(/ignored/),
  });
  expect(box.calls()[0].diff).toContain('+../outside\n');
  expect(box.everythingWritten()).not.toContain('OUTSIDE');
  expect([belongings(box), box.read('../outside/file.js')]).toEqual([before, 'OUTSIDE bug\n']);
});

test('a moved submodule is listed and committed, and no fix enters it or a nested repository', async () => {
  const fixes = {
    'half.js': { write: { 'half.js': FIXED } },
    'test/lib/lib.js': { write: { 'test/lib/lib.js': 'overwritten\n' } },
    'test/nested/new.js': { write: { 'test/nested/new.js': 'new\n' } },
  };
  const box = uncommitted(fixingEach(fixes), { settings: ONE_ROUND });
  box.git('stash', '--quiet');
  addSubmodule(box, 'test/lib');
  box.git('stash', 'pop', '--quiet');
  box.git('-C', 'test/lib', 'commit', '--quiet', '--allow-empty', '--message', 'Move on');
  box.git('init', '--quiet', 'test/nested');
  box.git('-C', 'test/nested', 'commit', '--quiet', '--allow-empty', '--message', 'Start');
  const report = await box.lapping(RUN);
  expect(fates(report)).toEqual({
    'half.js': 'fixed',
    'test/lib/lib.js': expect.stringContaining('not checked out'),
    'test/nested/new.js': expect.stringContaining('not a plain folder of this repository'),
  });
  expect(report.skippedFiles).toEqual([
    { path: 'test/lib', reason: 'submodule' },
    { path: 'test/nested', reason: 'nested-repository' },
  ]);
  const dismissals = ['F2', 'F3'].flatMap((id) => ['--decide', `${id}=dismiss:not ours`]);
  expect((await box.lapping(['resume', ...dismissals])).verdict).toBe('pass');
  expect([box.committedPaths(), box.status()]).toEqual([['half.js', 'test/lib'], '?? test/nested/']);
  expect([box.read('test/lib/lib.js'), box.has('test/nested/new.js')]).toEqual(['lib\n', false]);
});

// Scripted filters. The first keeps content in a store of its own behind a pointer, as Git LFS does.
const FILTERS = {
  'filter.lfs.clean':
    'cat > "$HOME/lfs"; printf "version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\n" "$(git hash-object "$HOME/lfs")"',
  'filter.lfs.smudge': 'cat > /dev/null; cat "$HOME/lfs"',
  'filter.lfs.required': 'true',
  'filter.strip.clean': 'sed /output/d',
  'filter.crypt.clean': 'tr a-z n-za-m',
  'filter.crypt.smudge': 'tr a-z n-za-m',
};
const ATTRIBUTES = '*.csv filter=lfs\n*.ipynb filter=strip\ntest/vault/** filter=crypt\n';

test('filtered files are committed as their filters store them, keep their bytes, and take no fix', async () => {
  const fixes = {
    'book.ipynb': mend('book.ipynb'),
    'data.csv': { write: { 'data.csv': 'overwritten\n' } },
    'half.js': { write: { 'test/vault/new.txt': 'plain\n' } },
  };
  const box = uncommitted(fixingEach(fixes), { files: { '.gitattributes': ATTRIBUTES } });
  configure(box, FILTERS);
  box.write({ 'book.ipynb': 'bug\noutput of a long night\n', 'data.csv': 'LARGE,DATA\n' });
  const { files } = belongings(box);
  const report = await box.lapping(RUN);
  expect(fates(report)).toEqual(each(Object.keys(fixes), expect.stringContaining('git filter')));
  expect(report.skippedFiles).toEqual([{ path: 'data.csv', reason: 'binary' }]);
  const dismissals = report.findings.flatMap(({ id }) => ['--decide', `${id}=dismiss:later`]);
  expect((await box.lapping(['resume', ...dismissals])).verdict).toBe('pass');
  expect([stored(box, 'book.ipynb'), stored(box, 'data.csv')]).toEqual(['bug\n', expect.stringMatching(/^version /)]);
  expect([belongings(box).files, box.status()]).toEqual([files, '']);
});

test('a required filter that fails is named, and nothing is stored past it', async () => {
  const box = uncommitted({}, { files: { '.gitattributes': ATTRIBUTES } });
  configure(box, { 'filter.lfs.clean': 'git-lfs-is-not-installed', 'filter.lfs.required': 'true' });
  box.write({ 'data.csv': 'LARGE,DATA\n' });
  expect((await box.lapping(RUN)).error.message).toMatch(/data.csv.*filter 'lfs' failed/);
  expect([box.calls(), box.status()]).toEqual([[], ' M half.js\n?? data.csv']);
});

test('minified code is skipped when its name says so, and is otherwise source that was not reviewed', async () => {
  const box = uncommitted();

  box.write({ 'app.min.js': 'a();'.repeat(600_000), 'bundle.js': 'a();'.repeat(4_300_000) });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    commits: [],
    skippedFiles: expect.arrayContaining([
      { path: 'app.min.js', reason: 'generated' },
      { path: 'bundle.js', reason: 'oversized' },
    ]),
  });
  expect(box.calls()[0].files).toEqual(['half.js']);
});

test('20,000 stray files are refused before anything is stored', async () => {
  const box = uncommitted();
  mkdirSync(box.path('stray'));
  for (let index = 0; index < 20_000; index++) writeFileSync(join(box.root, 'stray', String(index)), '');
  expect((await box.lapping(RUN)).error.message).toMatch(/20,?001 files.*stray/);
  expect(box.isStored('half.js')).toBe(false);
});

test('lapping deletes a small copy itself, and does not wait for a large one', async () => {
  const box = uncommitted();
  // Loaded into lapping's own process, this notes each work directory that it deletes.
  const spy = `delete process.env.NODE_OPTIONS;
const fs = require('node:fs');
for (const [owner, name] of [[fs, 'rmSync'], [fs.promises, 'rm']]) {
  const original = owner[name];
  owner[name] = (path, options) => {
    if (fs.existsSync(path + '/copy/half.js')) fs.writeFileSync(process.env.HOME + '/waited', '');
    return original(path, options);
  };
}
require('node:module').syncBuiltinESMExports();`;
  box.write({ '../spy.cjs': spy });
  const env = { NODE_OPTIONS: `--require ${box.path('../spy.cjs')}` };
  await box.lapping(RUN, { env });
  expect(box.has('../home/waited')).toBe(true);

  box.commit(Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`many/${index}`, ''])), 'Grow');
  box.write({ 'half.js': FIXED, '../home/waited': null });
  expect((await box.lapping(RUN, { env })).verdict).toBe('pass');
  expect(box.has('../home/waited')).toBe(false);
  await expect.poll(() => readdirSync(box.tmp), { timeout: 30_000 }).toEqual([]);
});
