import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { BUGGY, committed, FAKE_TOKEN, fixing, numberedLines, RUN, uncommitted } from '../support/scenario.ts';

const leak = `export const token = '${FAKE_TOKEN}';`;

describe('a likely secret', () => {
  test('stops the run before any call, whatever the stages, and is repeated nowhere', async () => {
    const box = uncommitted();
    box.write({ 'half.js': `${BUGGY}${leak}\n` });
    const report = await box.lapping(['--stages', 'one']);
    expect(report).toMatchObject({
      verdict: 'findings',
      exitCode: 10,
      commits: [],
      findings: [{ file: 'half.js', line: 2, severity: 'critical', rule: 'hardcoded-secret', outcome: 'open' }],
    });
    expect(box.calls()).toEqual([]);
    expect(JSON.stringify(report) + box.everythingWritten()).not.toContain(FAKE_TOKEN);
    expect((await box.lapping(['contract'])).verdict).toBe('findings');
    expect(box.calls()).toEqual([]);
  });

  test.each([
    ['removing it', (box) => box.write({ 'half.js': BUGGY }), []],
    ['a comment', (box) => box.write({ 'half.js': `${leak} // lapping-allow hardcoded-secret\n` }), []],
    ['a decision', () => {}, ['--decide', 'F1=dismiss:revoked']],
  ])('is got past by %s', async (_, act, args) => {
    const box = uncommitted();
    box.write({ 'half.js': `${leak}\n` });
    await box.lapping(RUN);
    act(box);
    expect((await box.lapping(['resume', ...args])).verdict).toBe('pass');
  });

  test('that is typed during a run is not shown, and stops the resumed run', async () => {
    const box = uncommitted();
    box.write({ '../leak.js': leak });
    box.agents({ one: { review: [{ sh: `cp ${box.path('../leak.js')} ${box.root}` }] } });
    expect(JSON.stringify(await box.lapping(RUN))).not.toContain(FAKE_TOKEN);
    expect((await box.lapping(['resume'])).verdict).toBe('findings');
    expect(box.calls()).toHaveLength(1);
  });

  test.each([[['--exclude', 'leak.js']], [['--', 'half.js']]])(
    'in a commit that %j leaves out is kept from the copy',
    async (args) => {
      const box = committed();
      box.commit({ 'leak.js': leak, 'context.js': 'context\n' }, 'Add more files');
      const { verdict, workDirectory } = await box.lapping(['--keep-work', ...args]);
      expect(verdict).toBe('pass');
      expect(Object.keys(box.filesUnder(join(workDirectory, 'copy'))).sort()).toEqual(['context.js', 'half.js']);
    },
  );

  test('in a file that is skipped but copied still counts; one that the base had does not', async () => {
    const box = uncommitted({}, { files: { 'old.js': `${leak}\n` } });
    box.write({ 'old.js': `${leak}\n// more\n`, 'app.min.js': leak });
    expect((await box.lapping(RUN)).findings.map(({ file }) => file)).toEqual(['app.min.js']);
  });
});

describe('private files', () => {
  test.each([
    ['at a limit', { exit: 75 }],
    ['with a changed copy', { write: { 'stray.js': '' } }],
  ])('one that is moved and edited during a call that ends %s is not stored', async (_, ending) => {
    const sh =
      'cd "$HOME/../repo" && git mv customers/a.csv export.csv && git commit -qm Move && echo new >> export.csv';
    const files = { 'customers/a.csv': numberedLines(30) };
    const box = committed({ review: [{ sh, ...ending }] }, { files, settings: { private: ['customers/**'] } });
    expect((await box.lapping(RUN)).verdict).not.toBe('pass');
    expect(box.read('export.csv')).toMatch(/new\n$/);
    expect(box.isStored('export.csv')).toBe(false);
  });

  const settings = { private: ['customers/**'] };
  const rows = (label) => numberedLines(20).replaceAll('line', label);

  test('reach no copy, diff, prompt, object store or commit', async () => {
    const files = {
      'customers/edited.csv': 'PRIVATE-old\n',
      'customers/deleted.csv': 'PRIVATE-deleted\n',
      'customers/same.csv': 'PRIVATE-same\n',
    };
    const box = uncommitted(fixing(), { files, settings });
    const added = {
      'customers/edited.csv': 'PRIVATE-new\n',
      'customers/new\nline.csv': 'PRIVATE-added\n',
      '.env': 'PRIVATE-env\n',
      'deploy/site.pem': 'PRIVATE-key\n',
    };
    box.write({ ...added, 'customers/deleted.csv': null, '.env.example': 'PORT=\n' });
    const report = await box.lapping([...RUN, '--keep-work']);
    expect(report.verdict).toBe('pass');
    expect(
      report.skippedFiles
        .filter(({ reason }) => reason === 'private')
        .map(({ path }) => path)
        .sort(),
    ).toEqual([...Object.keys(added), 'customers/deleted.csv'].sort());
    expect(box.everythingWritten()).not.toContain('PRIVATE');
    expect(Object.keys(added).filter((path) => box.isStored(path))).toEqual([]);
    expect(box.isStored('half.js')).toBe(true);
    expect(box.committedPaths()).toEqual(['.env.example', 'half.js']);
    expect(box.read('customers/edited.csv')).toBe('PRIVATE-new\n');
  });

  test('that are staged stay staged and uncommitted', async () => {
    const box = uncommitted();
    box.write({ '.env': 'PRIVATE\n' });
    box.git('add', '.env');
    await box.lapping([...RUN, '--keep-work']);
    expect(box.status()).toBe('A  .env');
    expect(box.everythingWritten()).not.toContain('PRIVATE');
  });

  test.each(['on disk', 'staged', 'committed'])('stay private through a rename that is %s', async (how) => {
    const box = committed({}, { files: { 'customers/a.csv': rows('PRIVATE') }, settings });
    box.write({ 'customers/a.csv': null, 'export.csv': `${rows('PRIVATE')}one more\n` });
    if (how !== 'on disk') box.git('add', '--all');
    if (how === 'committed') box.git('commit', '--quiet', '-m', 'Move the export');
    const report = await box.lapping([...RUN, '--keep-work']);
    expect(report).toMatchObject({
      verdict: 'pass',
      commits: [],
      skippedFiles: expect.arrayContaining([{ path: 'export.csv', reason: 'private' }]),
    });
    expect(box.everythingWritten()).not.toContain('PRIVATE');
  });

  test.each([
    [
      'whose new side was never committed',
      (box) => [
        box.write({ 'customers/a.csv': null, 'export.csv': rows('PRIVATE') }),
        box.git('commit', '-qam', 'Move the data'),
      ],
    ],
    [
      'of a file that the branch itself added',
      (box) => [
        box.commit({ 'customers/b.csv': rows('PRIVATE2') }, 'Add data'),
        box.commit({ 'customers/b.csv': null, 'export.csv': rows('PRIVATE2') }, 'Move it'),
      ],
    ],
  ])('stay private through a rename %s, in later runs too', async (_, arrange) => {
    const box = committed({}, { files: { 'customers/a.csv': rows('PRIVATE') }, settings });
    arrange(box);
    expect(await box.lapping([...RUN, '--keep-work'])).toMatchObject({ verdict: 'pass', commits: [] });
    box.write({ 'new.js': 'new\n' });
    await box.lapping([...RUN, '--keep-work']);
    expect(box.committedPaths()).toEqual(['new.js']);
    expect(box.everythingWritten()).not.toContain('PRIVATE');
  });

  test('a .env that is being untracked is removed from the commit without being shown', async () => {
    const box = uncommitted({}, { files: { '.env': 'PRIVATE\n' } });
    box.git('rm', '--quiet', '--cached', '.env');
    box.write({ '.gitignore': '.env\n' });
    await box.lapping([...RUN, '--keep-work']);
    expect(box.git('ls-files')).toBe('.gitignore\nhalf.js');
    expect(box.read('.env')).toBe('PRIVATE\n');
    expect(box.everythingWritten()).not.toContain('PRIVATE');
  });

  test('what was ignored at the first freeze stays out after .gitignore is edited', async () => {
    const box = uncommitted({ review: [{ exit: 75 }] }, { files: { '.gitignore': 'local/\n*.secret\n' } });
    box.write({ 'local/a.txt': 'PRIVATE\n', 'deep/b.secret': 'PRIVATE\n' });
    await box.lapping([...RUN, '--keep-work']);
    box.write({ '.gitignore': '', 'deep/new.js': 'new\n' });
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.committedPaths()).toEqual(['.gitignore', 'deep/new.js', 'half.js']);
    expect(box.everythingWritten()).not.toContain('PRIVATE');
  });
});

test("vendor keys and git's hook variables reach no command agent, check or hook, unless a setting passes one", async () => {
  const box = uncommitted({}, { settings: { checks: ['env > ../check.env'] } });
  box.hook('pre-commit', 'env > ../hook.env');
  const keys = {
    ANTHROPIC_API_KEY: 'dummy-1',
    OPENAI_API_KEY: 'dummy-2',
    DEEPSEEK_API_KEY: 'dummy-3',
    CLAUDE_CODE_OAUTH_TOKEN: 'dummy-4',
  };
  const settings = JSON.parse(box.read(join(box.home, '.config/lapping/config.jsonc')));
  settings.agents.one.passEnv = ['DEEPSEEK_API_KEY'];
  box.userSettings(settings);
  expect(
    (
      await box.lapping(RUN, {
        env: { ...keys, GIT_DIR: box.path('.git'), GIT_INDEX_FILE: '.git/index', OTHER: 'kept' },
      })
    ).verdict,
  ).toBe('pass');
  const { env } = box.calls()[0];
  expect(Object.keys(env).filter((name) => name in keys || /^GIT_(DIR|INDEX)/.test(name))).toEqual([
    'DEEPSEEK_API_KEY',
  ]);
  expect(env.OTHER).toBe('kept');
  expect(box.read('../check.env') + box.read('../hook.env')).not.toContain('dummy-');
});

test('the work and state directories are readable by the user alone', async () => {
  const box = uncommitted();
  const { workDirectory } = await box.lapping([...RUN, '--keep-work']);
  expect([workDirectory, box.path('.git/lapping')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700]);
});

test('an agent cannot start lapping again', async () => {
  const box = uncommitted();
  box.agents({ one: { review: [{ sh: `node ${BIN} -C ${box.root} contract 2> ${box.directory}/nested; true` }] } });
  await box.lapping(RUN);
  expect(box.read('../nested')).toContain('cannot start lapping again');
});
