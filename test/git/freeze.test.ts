import { openSync, readdirSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BEFORE, BUGGY, fixing, GOAL, numberedLines, RUN, Scenario, uncommitted } from '../support/scenario.ts';

describe('freezing', () => {
  test("leaves the user's index, objects and refs untouched", async () => {
    const box = uncommitted(fixing());
    box.git('config', 'core.splitIndex', 'true');
    box.write({ 'new.js': 'new\n' });
    const gitFiles = () => Object.entries(box.filesUnder('.git')).filter(([path]) => !path.startsWith('lapping/'));
    const before = gitFiles();
    expect((await box.lapping([...GOAL, '--no-commit'])).verdict).toBe('pass');
    expect(gitFiles()).toEqual(before);
  });

  test('sees assume-unchanged edits and intent-to-add, keeps `git rm --cached`, and lists a nested repository', async () => {
    const box = uncommitted({}, { files: { 'assumed.js': 'a\n', 'untrack.txt': 'keep me\n' } });
    box.git('update-index', '--assume-unchanged', 'assumed.js');
    box.git('rm', '--quiet', '--cached', 'untrack.txt');
    box.write({ 'assumed.js': 'b\n', 'intended.js': '', 'nested/file': 'x' });
    box.git('add', '--intent-to-add', 'intended.js');
    box.git('init', '--quiet', 'nested');
    expect(await box.lapping(RUN)).toMatchObject({
      verdict: 'pass',
      skippedFiles: [
        { path: 'nested', reason: 'nested-repository' },
        { path: 'untrack.txt', reason: 'left-out' },
      ],
    });
    expect(box.git('ls-files', '-v')).toBe('h assumed.js\nH half.js\nH intended.js');
    expect(box.git('show', 'HEAD:assumed.js')).toBe('b');
    expect(box.read('untrack.txt')).toBe('keep me\n');
  });

  test('takes new source that stands where a file was moved away from', async () => {
    const box = uncommitted({}, { files: { 'old.js': numberedLines(9) } });
    box.git('mv', 'old.js', 'new.js');
    box.write({ 'old.js': "export * from './new.js';\n" });
    await box.lapping(RUN);
    expect(box.calls()[0].diff).toContain('+export * from');
    expect(box.status()).toBe('');
  });

  test.each([true, false])(
    'a committed .env that moves with its folder (staged: %s) is moved, and not shown',
    async (isStaged) => {
      const box = uncommitted({}, { files: { 'web/.env.development': 'PORT=8123\n' } });
      box.write({ web: null, 'app/.env.development': 'PORT=8123\n' });
      if (isStaged) box.git('add', '--all');
      await box.lapping(RUN);
      expect([box.git('ls-files'), box.status()]).toEqual(['app/.env.development\nhalf.js', '']);
      expect(box.calls()[0].diff).not.toContain('8123');
    },
  );

  test('a committed .env that is moved and edited is not committed as a bare deletion', async () => {
    const box = uncommitted({}, { files: { '.env': 'PORT=1\n' } });
    box.write({ '.env': null, '.env.local': 'PORT=1\nKEY=2\n' });
    await box.lapping(RUN);
    expect(box.committedPaths()).toEqual(['half.js']);
  });

  test('sees an edit of the same size made in the same second as the index', async () => {
    const box = new Scenario({ 'half.js': 'aaa\n' }).agents({ one: {} });
    box.git('config', 'core.trustctime', 'false');
    const backdate = (path) => utimesSync(box.path(path), 1_700_000_000, 1_700_000_000);
    backdate('half.js');
    box.git('update-index', '--refresh');
    box.write({ 'half.js': 'bbb\n' });
    for (const path of ['half.js', '.git/index']) backdate(path);
    expect((await box.lapping([...RUN, '--uncommitted'])).verdict).toBe('pass');
    expect(box.git('show', 'HEAD:half.js')).toBe('bbb');
  });

  test('refuses a huge stray file before storing anything', async () => {
    const box = uncommitted();
    box.write({ 'dump.sql': '' });
    truncateSync(box.path('dump.sql'), 150 * 1024 * 1024);
    expect((await box.lapping(RUN)).error).toMatchObject({
      message: expect.stringContaining('dump.sql (150 MB)'),
      suggestion: expect.stringContaining('--exclude'),
    });
    expect(box.isStored('half.js')).toBe(false);
    expect((await box.lapping([...RUN, '--exclude', 'dump.sql'])).verdict).toBe('pass');
  });

  test('content that is only in the index is named, and is never empty', async () => {
    const box = uncommitted();
    box.git('add', 'half.js');
    box.write({ 'half.js': BEFORE });
    expect(await box.lapping([...RUN, '--uncommitted'])).toMatchObject({
      verdict: 'incomplete',
      skippedFiles: [{ path: 'half.js', reason: 'index-only' }],
    });
    expect(box.git('show', ':half.js')).toBe(BUGGY.trim());
  });

  test('a dirty submodule is named, is never empty, and keeps its edit', async () => {
    const library = new Scenario({ 'lib.js': 'lib\n' });
    const box = new Scenario({ 'half.js': BEFORE }).agents({ one: fixing() });
    box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, 'lib');
    box.git('config', 'submodule.recurse', 'true');
    box.commit({}, 'Add the library');
    box.write({ 'lib/lib.js': 'edited\n' });
    expect(await box.lapping([...RUN, '--uncommitted'])).toMatchObject({
      verdict: 'incomplete',
      skippedFiles: [{ path: 'lib', reason: 'dirty-submodule' }],
    });
    box.write({ 'half.js': BUGGY });
    expect((await box.lapping(RUN)).verdict).toBe('pass');
    expect(box.read('lib/lib.js')).toBe('edited\n');
  });

  test('takes odd names, and files that became folders, links or the reverse', async () => {
    const box = uncommitted(
      {},
      {
        files: {
          'was-file': 'a\n',
          'was-folder/a.js': 'a\n',
          'now-link/a.js': 'a\n',
          'retyped.js': 'a\n',
          'real/a.js': 'a\n',
        },
      },
    );
    const odd = ['sp ace.js', 'quo"te\'.js', 'é.js', 'new\nline.js', '-dash.js', ':colon.js', '*.js', 'back\\slash.js'];
    box.write({ 'was-file': null, 'was-folder': null, 'now-link': null, 'retyped.js': null });
    box.write({
      'was-file/a.js': 'b\n',
      'was-folder': 'c\n',
      ...Object.fromEntries(odd.map((name) => [name, `++ ${name}\ndiff --git a/x b/x\n`])),
    });
    symlinkSync('real', box.path('now-link'));
    symlinkSync('half.js', box.path('retyped.js'));
    box.hook('pre-commit', 'true');
    expect((await box.lapping(RUN)).verdict).toBe('pass');
    expect(box.calls()[0].files).toEqual(expect.arrayContaining(odd));
    expect(box.calls()[0].diff).toContain('+c\n');
    expect(box.status()).toBe('');
  });

  test("leaves out the file that lapping's own output goes to", async () => {
    const box = uncommitted();
    const log = openSync(box.path('run.log'), 'w');
    expect((await box.spawn(RUN, { stdout: log, stderr: log })).exitCode).toBe(0);
    expect(box.status()).toBe('?? run.log');
  });
});

describe('the diff', () => {
  test("is the same whatever the user's git settings and attributes", async () => {
    const plain = uncommitted();
    await plain.lapping(RUN);
    const box = uncommitted(
      {},
      { files: { '.gitattributes': '*.js -diff\n*.txt diff=decrypt\n', 'a.txt': 'cipher\n' } },
    );
    const settings = {
      'diff.noprefix': 'true',
      'diff.mnemonicPrefix': 'true',
      'diff.external': 'false',
      'diff.relative': 'true',
      'color.ui': 'always',
      'status.showUntrackedFiles': 'no',
      'log.showSignature': 'true',
      'diff.decrypt.textconv': 'echo DECRYPTED',
    };
    for (const [key, value] of Object.entries(settings)) box.git('config', key, value);
    box.write({ 'z.txt': 'cipher 2\n' });
    expect((await box.lapping(RUN, { env: { LANG: 'de_DE.UTF-8', GIT_EXTERNAL_DIFF: 'false' } })).verdict).toBe('pass');
    expect(box.calls()[0].diff.startsWith(plain.calls()[0].diff)).toBe(true);
    expect(box.calls()[0].diff).toContain('+cipher 2');
  });

  test('skips binary, generated and lock files, which are still committed and allow a pass', async () => {
    const box = uncommitted();
    box.write({
      'logo.png': Buffer.from([137, 0, 1]),
      'package-lock.json': '{}\n',
      'api.go': '// Code generated by x. DO NOT EDIT.\n',
    });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({ verdict: 'pass', truncated: false, summary: { filesReviewed: 1 } });
    expect(report.skippedFiles).toEqual([
      { path: 'api.go', reason: 'generated' },
      { path: 'logo.png', reason: 'binary' },
      { path: 'package-lock.json', reason: 'lock' },
    ]);
    expect(box.calls()[0].diff.match(/^diff/gm)).toHaveLength(1);
    expect(box.status()).toBe('');
  });

  test.each([
    ['that is too large', numberedLines(1_500_000), 'oversized'],
    ['with a NUL in it', 'code();\0\n', 'unreadable'],
  ])('source %s makes the run incomplete', async (_, content, reason) => {
    const box = uncommitted();
    box.write({ 'big.js': content });
    expect(await box.lapping(RUN)).toMatchObject({
      verdict: 'incomplete',
      truncated: true,
      commits: [],
      skippedFiles: [{ path: 'big.js', reason }],
    });
  });

  test('a change with nothing reviewable is incomplete', async () => {
    const box = new Scenario({ 'half.js': BEFORE }).agents({ one: {} });
    box.write({ 'logo.png': Buffer.from([0]) });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'incomplete', calls: 0, commits: [] });
  });
});

describe('the copy', () => {
  test('holds no history, ignored file, live link or vendor settings, and git in it finds no repository around it', async () => {
    const box = uncommitted(
      {},
      { files: { '.gitignore': 'ignored\n', '.claude/settings.json': '{}', 'sub/opencode.json': '{}' } },
    );
    box.write({ ignored: 'x' });
    symlinkSync(box.path('half.js'), box.path('link'));
    box.git('init', '--quiet', box.tmp);
    box.agents({ one: { review: [{ sh: '! git rev-parse --git-dir' }] } });
    const { workDirectory, verdict } = await box.lapping([...RUN, '--keep-work']);
    expect(verdict).toBe('pass');
    expect(box.filesUnder(join(workDirectory, 'copy'))).toEqual({
      '.gitignore': 'ignored\n',
      'half.js': BUGGY,
      link: box.path('half.js'),
    });
  });

  test('is not made when no agent is called', async () => {
    const box = uncommitted();
    const { workDirectory } = await box.lapping(['--stages', 'rules', '--keep-work']);
    expect(readdirSync(workDirectory)).toEqual([]);
  });

  test('of a blobless sparse clone holds only what is on disk, and a fix outside the cone is refused', async () => {
    const box = new Scenario({ 'half.js': BEFORE, 'test/far.js': 'far\n' }).agents({
      one: fixing({ write: { 'test/far.js': 'x\n' } }),
    });
    box.git('config', 'uploadpack.allowFilter', 'true');
    box.git('clone', '--quiet', '--filter=blob:none', '--sparse', `file://${box.root}`, '../sparse');
    box.git('-C', '../sparse', 'remote', 'set-url', 'origin', '/nowhere');
    box.root = join(box.directory, 'sparse');
    box.write({ 'half.js': BUGGY });
    expect((await box.lapping(RUN)).findings).toMatchObject([
      { outcome: 'open', reason: expect.stringContaining('not checked out') },
    ]);
    expect((await box.lapping(['resume', '--decide', 'F1=dismiss:elsewhere'])).verdict).toBe('pass');
    expect(box.committedPaths()).toEqual(['half.js']);
    expect(box.status()).toBe('');
  });

  test('when large, is deleted after the run has returned', async () => {
    const box = uncommitted(
      {},
      { files: Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`many/${index}`, ''])) },
    );
    expect((await box.lapping(RUN)).workDirectory).toBeUndefined();
    await expect.poll(() => readdirSync(box.tmp), { timeout: 30_000 }).toEqual([]);
  });

  test.each([
    ['missing', '../missing'],
    ['inside the working tree', '.'],
  ])('a temporary directory that is %s is a clear error', async (_, path) => {
    const box = uncommitted();
    expect((await box.lapping(RUN, { env: { TMPDIR: box.path(path) } })).error.suggestion).toContain('TMPDIR');
    expect(box.status()).toBe(' M half.js');
  });
});
