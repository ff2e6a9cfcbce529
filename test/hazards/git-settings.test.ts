import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEFORE, BUGGY, RUN, Scenario, uncommitted } from '../support/scenario.ts';
import { addSubmodule, configure, mending, ONE_ROUND, stored, useScriptedSigner } from './support.ts';

const GERMAN = { LC_ALL: 'C.UTF-8', LANG: 'de_DE.UTF-8', LANGUAGE: 'de' };

/** Signed commits, an accented name, a moved submodule and an untracked file, finished from a subfolder. */
async function finishWith(settings, env = {}) {
  const box = new Scenario({ 'é.js': 'old\n\nend\n', 'sub/a.js': 'a\n' }).agents({ one: mending('é.js') }, ONE_ROUND);
  addSubmodule(box, 'lib');
  useScriptedSigner(box);
  box.git('switch', '--quiet', '--create', 'feature');
  box.commit({ 'é.js': 'bug\n\nend\n' }, 'Make the café serve tea');
  box.git('-C', 'lib', 'commit', '--quiet', '--allow-empty', '--message', 'Move on');
  box.write({ 'untracked.js': 'new\n', '../order': 'untracked.js\n' });
  box.hook('pre-commit', 'true');
  configure(box, settings(box));
  const report = await box.lapping(['-m', 'Serve thé'], { cwd: box.path('sub'), env });
  return {
    report: [report.verdict, report.contract?.goal, report.skippedFiles, report.size],
    diffs: box.calls().map(({ diff }) => diff),
    patch: (await box.spawn(['diff'], { cwd: box.path('sub'), env })).stdout,
    commit: [box.committedPaths(), stored(box, 'é.js'), box.status()],
    message: box.git('log', '-1', '--no-show-signature', '--encoding=UTF-8', '--format=%B'),
    isSigned: box.git('cat-file', 'commit', 'HEAD').includes('gpgsig -----BEGIN'),
  };
}

test("a whole run, with a fix and a signed commit, is the same under settings and a language that change git's output", async () => {
  const plain = await finishWith(() => ({}));
  expect(plain).toMatchObject({
    report: ['pass', 'Make the café serve tea', [{ path: 'lib', reason: 'submodule' }], expect.anything()],
    patch: expect.stringContaining('+++ b/é.js'),
    commit: [['lib', 'untracked.js', 'é.js'], 'fix\n\nend\n', ''],
    isSigned: true,
  });
  const settings = (box) => ({
    'diff.noprefix': 'true',
    'diff.mnemonicPrefix': 'true',
    'diff.external': 'false',
    'diff.relative': 'true',
    'diff.submodule': 'diff',
    'diff.ignoreSubmodules': 'all',
    'diff.orderFile': join(box.directory, 'order'),
    'diff.suppressBlankEmpty': 'true',
    'diff.context': '0',
    'color.ui': 'always',
    'core.quotePath': 'true',
    'status.showUntrackedFiles': 'no',
    'status.branch': 'true',
    'log.showSignature': 'true',
    'format.pretty': 'oneline',
    'commit.verbose': 'true',
    'commit.cleanup': 'strip',
    'core.commentChar': 'S',
    'i18n.commitEncoding': 'ISO-8859-1',
    'i18n.logOutputEncoding': 'ISO-8859-1',
  });
  expect(await finishWith(settings, GERMAN)).toEqual(plain);
});

test('a signer that fails refuses the commit by name, and no unsigned one is made', async () => {
  const box = uncommitted();
  useScriptedSigner(box);
  box.write({ '../sign.locked': '' });
  const head = box.head();
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'incomplete',
    stopped: { kind: 'commit-refused', detail: expect.stringContaining('failed to sign') },
  });
  expect([box.head(), box.read('half.js'), stored(box, 'half.js', '')]).toEqual([head, BUGGY, BEFORE]);
});

test('what a hook rewrites and does not stage stays in the tree, and out of the commit', async () => {
  const box = uncommitted();
  box.hook('pre-commit', 'echo "// formatted" >> half.js');
  expect((await box.lapping(RUN)).commits).toEqual([box.head()]);
  expect([stored(box, 'half.js'), box.read('half.js')]).toEqual([BUGGY, `${BUGGY}// formatted\n`]);
});
