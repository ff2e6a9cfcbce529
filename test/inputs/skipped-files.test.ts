import { expect, test } from 'vitest';
import { keepToMaxFiles } from '../../src/diff/max-files.ts';
import { BUGGY, committed, FAKE_TOKEN, GOAL, uncommitted } from '../support/scenario.ts';

const REVIEW = ['review', ...GOAL];

test('--max-files takes source, then other files, then tests, then docs, and last what has no changed line', () => {
  const byNeed = ['src/z.ts', 'ci.yml', 'a.test.ts', 'README.md', 'moved.ts'];
  const files = byNeed.toSorted().map((path) => ({ path, patch: path === 'moved.ts' ? '' : '@@ -0,0 +1 @@\n+new\n' }));
  for (let most = 1; most <= byNeed.length; most++) {
    const kept = keepToMaxFiles({ files, unreviewedText: [], skipped: [] }, most);
    const cut = byNeed.slice(most).toSorted();
    expect(kept.files.map(({ path }) => path)).toEqual(byNeed.slice(0, most).toSorted());
    expect(kept.unreviewedText.map(({ path }) => path)).toEqual(cut);
    expect(kept.skipped).toEqual(cut.map((path) => ({ path, reason: 'max-files' })));
  }
});

test('files past --max-files reach no reviewer, are listed, and make the review incomplete', async () => {
  const box = uncommitted();
  box.write({ 'README.md': 'Halves.\n', 'a.test.js': 'console.log(1);\n', 'package-lock.json': '{}\n' });
  const report = await box.lapping([...REVIEW, '--max-files', '1']);
  expect(report).toMatchObject({
    ...{ verdict: 'incomplete', exitCode: 20, truncated: true, findings: [], summary: { filesReviewed: 1 } },
    skippedFiles: [
      { path: 'package-lock.json', reason: 'lock' },
      { path: 'README.md', reason: 'max-files' },
      { path: 'a.test.js', reason: 'max-files' },
    ],
    obstacles: [{ suggestion: expect.stringContaining('`--max-files 3`') }],
  });
  expect(box.calls('review')).toMatchObject([{ files: ['half.js'], diff: expect.not.stringContaining('Halves') }]);
  expect(await box.lapping([...REVIEW, '--max-files', '3'])).toMatchObject({ verdict: 'pass', truncated: false });
  expect((await box.lapping([...REVIEW, '--max-files', '0'])).error.message).toContain('at least 1');
});

test('a secret in a file past --max-files still keeps the change from the models', async () => {
  const box = uncommitted();
  box.write({ 'README.md': `Sign in with ${FAKE_TOKEN}\n` });
  expect(await box.lapping([...REVIEW, '--max-files', '1'])).toMatchObject({
    ...{ calls: 0, truncated: true },
    findings: [{ file: 'README.md', rule: 'hardcoded-secret', outcome: 'open' }],
  });
});

test('a review lists every file that it leaves aside with the reason, and says in words that there is no change', async () => {
  const box = committed({}, { settings: { private: ['customers'] } });
  box.commit(
    {
      'logo.png': Buffer.from([0x89, 0, 1]),
      'app.min.js': BUGGY,
      'yarn.lock': '# lock\n',
      'dump.sql': 'select 1;\n'.repeat(1_700_000),
      'customers/list.csv': 'name\n',
    },
    'Add files of every kind',
  );
  const { stdout, exitCode } = await box.spawn([...REVIEW, '--range', 'main..feature']);
  expect(exitCode).toBe(20);
  for (const line of [
    ...['logo.png (binary)', 'app.min.js (generated)', 'yarn.lock (lock)'],
    ...['dump.sql (oversized)', 'customers/list.csv (private)'],
  ])
    expect(stdout).toContain(`  ${line}\n`);
  expect(await box.spawn([...REVIEW, '--range', 'feature..main'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('there is no change to review'),
  });
});
