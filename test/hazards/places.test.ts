import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { BEFORE, BUGGY, FIXED, fixing, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import { addSubmodule, belongings, fixingEach, mend, ONE_ROUND, stored } from './support.ts';

/** A hook's line that runs lapping and keeps its report. */
const lappingInHook = (box, flags) =>
  `node ${BIN} --format json --goal Halve ${flags} > ${box.directory}/report.json 2> /dev/null`;
const reportOfHook = (box) => JSON.parse(box.read(join(box.directory, 'report.json')));

test('started in an oddly named repository, in a subfolder that a fix then empties, it covers all of it', async () => {
  const folder = 'sub "é"\nfolder';
  const stray = `${folder}/stray.js`;
  const script = fixingEach({ 'a.js': mend('a.js'), [stray]: { write: { [stray]: null } } });
  const box = new Scenario({ 'a.js': 'old\n' }).agents({ one: script }, ONE_ROUND);
  const root = join(box.directory, `re:po's ${folder}`);
  renameSync(box.root, root);
  box.root = root;
  box.hook('pre-commit', 'true');
  box.write({ 'a.js': 'bug\n', [stray]: 'stray\n' });
  expect((await box.lapping(RUN, { cwd: box.path(folder) })).verdict).toBe('pass');
  expect(box.calls()[0].files).toEqual(['a.js', stray]);
  expect([box.git('ls-files'), stored(box, 'a.js'), box.status()]).toEqual(['a.js', 'fix\n', '']);
});

test('started in a submodule, it fixes and commits there, and leaves the superproject alone', async () => {
  const box = uncommitted(fixing(), { settings: ONE_ROUND });
  addSubmodule(box, 'lib', { 'half.js': BEFORE });
  box.write({ 'lib/half.js': BUGGY });
  const { index, refs } = belongings(box);
  expect((await box.lapping(RUN, { cwd: box.path('lib') })).verdict).toBe('pass');
  expect(belongings(box)).toMatchObject({ index, refs });
  expect(box.read('half.js')).toBe(BUGGY);
  box.root = box.path('lib');
  expect([stored(box, 'half.js'), box.status()]).toEqual([FIXED, '']);
});

test('two worktrees run at the same time, each under its own lock', async () => {
  const box = uncommitted();
  const [waiting, go] = ['waiting', 'go'].map((name) => join(box.directory, name));
  box.agents({ one: { review: [{ sh: `touch ${waiting}; until [ -e ${go} ]; do sleep 0.05; done` }] } });
  box.git('worktree', 'add', '--quiet', '../linked');
  box.write({ '../linked/half.js': FIXED });
  const first = box.lapping(RUN);
  await vi.waitFor(() => expect(box.has(waiting)).toBe(true), 30_000);
  const second = await box.lapping([...RUN, '-C', '../linked']).finally(() => box.write({ [go]: '' }));
  expect([(await first).verdict, second.verdict]).toEqual(['pass', 'pass']);
  expect(['main', 'linked'].map((branch) => stored(box, 'half.js', branch))).toEqual([BUGGY, FIXED]);
});

test("from a subfolder in a linked worktree's hook, it finds the top of the tree, and git's variables reach no agent", async () => {
  const box = new Scenario({ 'half.js': BEFORE, 'web/a.js': 'a\n' });
  box.agents({ one: { review: [{ sh: 'git add --all; git commit -qm agent; git branch agent; true' }] } });
  box.hook('pre-commit', `env > ${box.directory}/env; cd web; ${lappingInHook(box, '--no-commit')}`);
  box.git('worktree', 'add', '--quiet', '../linked');
  box.root = join(box.directory, 'linked');
  box.write({ 'half.js': BUGGY });
  box.git('commit', '--quiet', '--all', '--message', 'Mine');

  expect(box.read('../env').match(/^GIT_(DIR|INDEX_FILE)=/gm)).toHaveLength(2);
  expect(reportOfHook(box)).toMatchObject({ verdict: 'pass', skippedFiles: [] });
  const [{ files, env }] = box.calls();
  expect(files).toEqual(['half.js']);
  expect(Object.keys(env).filter((name) => /^GIT_(DIR|INDEX_FILE|WORK_TREE|PREFIX)$/.test(name))).toEqual([]);
  expect(box.git('log', '--exclude=refs/notes/lapping', '--all', '--topo-order', '--format=%s')).toBe(
    'Mine\nStart the project',
  );
  expect([box.committedPaths(), box.status()]).toEqual([['half.js'], '']);
});

test("pointed at another repository from a hook, it uses neither the hook's git directory nor its index", async () => {
  const box = uncommitted();
  const outer = new Scenario({ 'outer.js': 'outer\n' });
  const before = belongings(outer);
  const env = { GIT_DIR: outer.path('.git'), GIT_INDEX_FILE: outer.path('.git/index') };
  expect((await box.lapping([...RUN, '-C', box.root], { cwd: outer.root, env })).verdict).toBe('pass');
  expect([box.committedPaths(), box.status(), belongings(outer)]).toEqual([['half.js'], '', before]);
});

test('a git directory kept apart from its files, named by GIT_DIR and GIT_WORK_TREE, is honoured', async () => {
  const box = uncommitted();
  renameSync(box.path('.git'), box.path('../apart.git'));
  Object.assign(box.env, { GIT_DIR: join(box.directory, 'apart.git'), GIT_WORK_TREE: box.root });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect([stored(box, 'half.js'), box.status(), box.has('.git')]).toEqual([BUGGY, '', false]);
});

test('in a pre-commit hook, a fix that the waiting commit lacks does not let that commit through', async () => {
  const box = uncommitted(fixing(), { settings: ONE_ROUND });
  box.hook('pre-commit', lappingInHook(box, '--staged --no-commit'));
  const head = box.head();
  // With --all, the change is staged only in the index that GIT_INDEX_FILE names.
  expect(() => box.git('commit', '--quiet', '--all', '--message', 'Mine')).toThrow();
  expect(JSON.stringify(reportOfHook(box))).toContain('commit that is under way');
  expect([box.head(), stored(box, 'half.js', ''), box.read('half.js')]).toEqual([head, BEFORE, FIXED]);
});

test('a hook that starts lapping again is turned away, and nothing is lost or committed twice', async () => {
  const box = uncommitted();
  box.hook('post-commit', lappingInHook(box, '--base HEAD~1'));
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', commits: [box.head()] });
  expect(reportOfHook(box).error.message).toMatch(/lock|hook/);

  box.write({ 'half.js': FIXED });
  box.hook('pre-commit', `node ${BIN} --goal Halve --no-commit`);
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    stopped: { kind: 'commit-refused', detail: expect.stringMatching(/lock|hook/) },
  });
  expect([box.git('rev-list', '--count', 'HEAD'), box.read('half.js')]).toEqual(['2', FIXED]);
  expect(box.calls()).toHaveLength(2);
});
