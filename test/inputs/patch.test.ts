import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE_TOKEN, numberedLines, Scenario } from '../support/scenario.ts';
import { openTerminal } from '../support/terminal.ts';

const FROM_STDIN = ['review', '--patch', '-'];
const piping = (input) => ({ stdin: 'pipe', input });
const adding = (path, line, at = 1) => `--- a/${path}\n+++ b/${path}\n@@ -${at},1 +${at},2 @@\n start();\n+${line}\n`;
const placesIn = ({ findings }) => findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);

test('a patch gives a page with its code and without its secret, and a conflict in a lock file is found', async () => {
  const box = new Scenario();
  const conflict =
    '--- /dev/null\n+++ b/yarn.lock\n@@ -0,0 +1,5 @@\n+<<<<<<< HEAD\n+a@1\n+=======\n+a@2\n+>>>>>>> other\n';
  const patch = adding('a.js', 'eval(fromThePatch);', 7) + adding('key.js', `use('${FAKE_TOKEN}');`) + conflict;
  expect(placesIn(await box.lapping(FROM_STDIN, piping(patch))).sort()).toEqual([
    'conflict-marker yarn.lock:1',
    'eval-usage a.js:8',
    'hardcoded-secret key.js:2',
  ]);
  const page = await box.spawn([...FROM_STDIN, '--format', 'html'], piping(patch));
  expect(page.exitCode).toBe(10);
  expect(page.stdout).toContain('eval(fromThePatch);');
  expect(page.stdout).not.toContain(FAKE_TOKEN);
});

test('a patch gets the findings and skipped files that its commits get, with no model, no run and no resume', async () => {
  const comments = (changes) => numberedLines(60, changes).replace(/^line/gm, '// line');
  const box = new Scenario({ 'app.ts': comments({ 18: 'eval(before);' }), 'customers/a.js': 'old\n'.repeat(9) });
  box.agents({ one: {} }, { private: ['customers'] });
  box.commit(
    {
      'app.ts': comments({ 18: 'eval(before);', 20: 'eval(input);\n// eval(comment)', 50: 'let loose: any;' }),
      ...{
        'key.js': `\nconst key = '${FAKE_TOKEN}';\n`,
        'logo.png': '\0',
        'yarn.lock': '# TODO\n',
        'a.min.js': 'eval(a)\n',
      },
      ...{ 'customers/a.js': null, 'moved.js': `${'old\n'.repeat(9)}eval(a);\n` },
    },
    'Change it',
  );
  box.write({ [join(box.home, 'change.patch')]: `${box.git('format-patch', '--stdout', '-1')}\n` });
  const report = await box.lapping(['review', '--patch', join(box.home, 'change.patch')]);
  expect(report).toMatchObject({ verdict: 'findings', exitCode: 10, run: null, mode: 'patch', calls: 0 });
  expect(placesIn(report)).toEqual(['eval-usage app.ts:20', 'hardcoded-secret key.js:2', 'any-type app.ts:51']);
  expect(JSON.stringify(report)).not.toMatch(new RegExp(`resume|${FAKE_TOKEN}`));
  expect([box.calls(), box.has('.git/lapping')]).toEqual([[], false]);

  const ranged = await box.lapping(['review', '--stages', 'rules', '--range', 'HEAD~..']);
  expect(report.findings).toEqual(ranged.findings);
  expect(report.skippedFiles).toEqual([
    { path: 'a.min.js', reason: 'generated' },
    { path: 'logo.png', reason: 'binary' },
    { path: 'moved.js', reason: 'private' },
    { path: 'yarn.lock', reason: 'lock' },
  ]);
});

test('outside a repository and without git, a patch from PowerShell is read from stdin', async () => {
  const box = new Scenario();
  box.write({ [join(box.bin, 'git')]: null });
  const patch = `\uFEFF${adding('a.js', 'eval(x);', 41).replaceAll('\n', '\r\n')}`;
  for (const encoding of ['utf16le', 'utf8']) {
    const report = await box.lapping(FROM_STDIN, { ...piping(Buffer.from(patch, encoding)), cwd: box.home });
    expect(placesIn(report)).toEqual(['eval-usage a.js:42']);
    expect(report.obstacles).toMatchObject([{ suggestion: 'Mend the code and review it again.' }]);
  }
});

test('the options that choose files and set the bar apply to a patch', async () => {
  const box = new Scenario();
  const patch = piping(
    adding('docs/a.md', 'Words.') + adding('src/a.js', 'console.log(1);') + adding('src/b.js', 'eval(x);'),
  );
  const review = (...args) => box.lapping([...FROM_STDIN, ...args], patch);
  expect(await review('--exclude', 'b.js')).toMatchObject({ verdict: 'pass', skippedFiles: [{ reason: 'excluded' }] });
  expect((await review('--fail-on', 'nit', '--', 'src/a.js')).verdict).toBe('findings');
  expect(await review('--max-findings', '0', '--', 'src/a.js')).toMatchObject({
    exitCode: 10,
    summary: { filesReviewed: 1 },
  });
  expect(await review('--max-files', '2')).toMatchObject({
    exitCode: 20,
    truncated: true,
    skippedFiles: [{ path: 'docs/a.md' }],
  });
  expect((await review('--', 'scr')).error.message).toContain('No file in the patch matches scr');
  expect((await review('--panel')).error.message).toContain('cannot be used with');
  expect((await review('--stages', 'rules,codex')).error.message).toContain('only the rules');
});

test('only a patch with nothing in it is empty, and what cannot be read never passes', async () => {
  const box = new Scenario();
  expect(await box.spawn(FROM_STDIN, piping('\n'))).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('there is no change to review'),
  });
  const unread = `${adding('far.js', 'eval(x);', 2_000_000_000)}Binary files a/wide.js and b/wide.js differ\n`;
  expect(await box.lapping(FROM_STDIN, piping(adding('a.js', 'go();') + unread))).toMatchObject({
    verdict: 'incomplete',
    skippedFiles: [{ reason: 'oversized' }, { reason: 'unreadable' }],
  });
  box.write({ 'huge.patch': '', 'notes.txt': 'No diff here.\n' });
  truncateSync(box.path('huge.patch'), 101 * 1024 * 1024);
  for (const [file, words] of [
    ['huge.patch', 'limit of 100 MB'],
    ['notes.txt', 'no unified diff'],
    ['missing.patch', 'no such file'],
  ])
    expect(await box.lapping(['review', '--patch', file])).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining(words) },
    });
});

test('--patch - does not wait for a terminal', async () => {
  const terminal = openTerminal(new Scenario(), FROM_STDIN);
  expect(await terminal.exitCode()).toBe(2);
  expect(terminal.text()).toContain('it is a terminal');
});

test('beside rdjson, stderr tells of skipped files, a merge, settings that the patch edits, and no change', async () => {
  const box = new Scenario();
  const stderrOf = async (patch) => (await box.spawn([...FROM_STDIN, '--format', 'rdjson'], piping(patch))).stderr;
  const merge = 'commit 1234567\nMerge: 2345678 3456789\n\n';
  const said = await stderrOf(merge + adding('yarn.lock', 'a') + adding('.lapping.jsonc', '{}'));
  for (const words of ['yarn.lock (lock)', 'names a merge', 'edits .lapping.jsonc']) expect(said).toContain(words);
  expect(await stderrOf('')).toContain('no change to review');
});
