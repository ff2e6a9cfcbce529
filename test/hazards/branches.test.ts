import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEFORE, BUGGY, committed, FIXED, fixing, GOAL, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import { expectRefusal, ONE_ROUND, stored } from './support.ts';

const covered = async (box) => (await box.lapping(['contract', ...GOAL])).files;

test('on a detached HEAD the whole branch is reviewed, not only its unpushed part, and the fix moves no branch', async () => {
  const box = committed(fixing(), { settings: ONE_ROUND });
  box.addRemote();
  const tip = box.commit({ 'top.js': 'top\n' }, 'Add the top');
  box.git('switch', '--quiet', '--detach');
  const branches = box.git('for-each-ref');
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', commits: [box.head()] });
  expect(box.calls()[0].files).toEqual(['half.js', 'top.js']);
  expect([box.git('rev-parse', 'HEAD~'), stored(box, 'half.js'), box.status()]).toEqual([tip, FIXED, '']);
  const others = box.git('for-each-ref').replace(/^.*\trefs\/notes\/lapping\n/m, '');
  expect([others, box.git('branch', '--show-current')]).toEqual([branches, '']);
});

test("detached at the default branch's tip, its unpushed commits are the change", async () => {
  const box = new Scenario({ 'half.js': BEFORE });
  box.addRemote();
  box.commit({ 'half.js': BUGGY }, 'Unpushed');
  box.git('switch', '--quiet', '--detach');
  expect(await covered(box)).toEqual(['half.js']);
});

test('a feature branch whose upstream is gone is measured from origin/main, the only default branch there is', async () => {
  const box = committed();
  box.addRemote();
  box.git('push', '--quiet', 'origin', 'main', ':feature');
  box.git('branch', '--quiet', '-D', 'main');
  expect(box.git('status', '--short', '--branch')).toContain('[gone]');
  expect(await covered(box)).toEqual(['half.js']);
});

test.each([
  ['shallow', ['--depth=1'], /shallow/],
  ['single-branch', ['--single-branch'], /only the branch feature/],
])('a %s clone of a feature branch is not taken for a default branch with nothing new', async (_, flags, words) => {
  const box = committed();
  box.git('switch', '--quiet', 'main');
  box.git('clone', '--quiet', ...flags, '--branch=feature', `file://${box.root}`, '../clone');
  box.root = join(box.directory, 'clone');
  // As a CI checkout leaves it: set up to fetch every branch, and holding one.
  if (flags[0] === '--depth=1') box.git('remote', 'set-branches', 'origin', '*');
  await expectRefusal(box, RUN, words);
});

test('a lone branch named trunk is measured from its upstream, on a remote whose name has a slash', async () => {
  const box = new Scenario({ 'half.js': BEFORE }, ['--initial-branch=trunk']);
  box.addRemote('team/hub');
  box.commit({ 'half.js': BUGGY }, 'Unpushed');
  expect(await covered(box)).toEqual(['half.js']);
});

const failing = (box, ...args) => expect(() => box.git(...args)).toThrow();

test.each([
  ['merge', (box) => failing(box, 'merge', 'main')],
  ['rebase', (box) => failing(box, 'rebase', 'main')],
  ['cherry-pick', (box) => failing(box, 'cherry-pick', 'main')],
  ['bisect', (box) => box.git('bisect', 'start')],
])('a %s under way is refused by name, also once its conflicts are resolved', async (name, begin) => {
  const box = committed(fixing());
  box.git('switch', '--quiet', 'main');
  box.commit({ 'half.js': 'theirs\n' }, 'Clash');
  box.git('switch', '--quiet', 'feature');
  begin(box);
  box.write({ 'half.js': `${BUGGY}// resolved\n` });
  box.git('add', 'half.js');
  await expectRefusal(box, RUN, new RegExp(`${name} is under way.*git ${name}`));
});

test('a bisect begun during the run stops the commit', async () => {
  const box = uncommitted();
  box.agents({ one: { review: [{ sh: `git -C ${box.root} bisect start` }] } });
  const head = box.head();
  const report = await box.lapping(RUN);
  expect(JSON.stringify([report.error, report.stopped])).toContain('bisect is under way');
  expect([report.exitCode === 0, box.head(), box.read('half.js')]).toEqual([false, head, BUGGY]);
});
