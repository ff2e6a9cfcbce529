import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { readSarif } from '../support/sarif.ts';
import { BUGGY, committed, FAKE_TOKEN, FIXED, finding, fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';

const DOCUMENTS = ['markdown', 'sarif', 'rdjson', 'github', 'html'];

/** The verdict as a consumer of each format would find it. */
const VERDICT_IN = {
  markdown: (text) => /^<!-- lapping-report -->\n# lapping: (\w+)/.exec(text)[1],
  sarif: (text) => readSarif(text).properties.verdict,
  rdjson: (text) => JSON.parse(text).diagnostics[0].code.value.replace('verdict/', ''),
  github: (text) => /^::error title=lapping%3A (\w+)::/.exec(text)[1],
  html: (text) => /^<!doctype html>.*<title>lapping: (\w+)<.*<\/html>$/s.exec(text)[1],
};

/** The code in a page, by finding. */
function codeIn(page) {
  const cards = [...page.matchAll(/<article [^>]*id="finding-(\w+)".*?<\/article>/gs)];
  const text = (card) =>
    /<pre class="code">(.*?)<\/pre>/s.exec(card)?.[1].replace(/<span class="number">\d+|<[^>]+>/g, '');
  return Object.fromEntries(cards.map(([card, id]) => [id, text(card)]));
}

test.each(DOCUMENTS)('an early error is one %s document with exit 2, and is on stderr too', async (format) => {
  const box = new Sandbox({ 'a.js': '' });
  for (const args of [
    ['review', '--nonsense', `--format=${format}`],
    ['--format', format, '-C', '../home', 'show'],
  ]) {
    const { stdout, stderr, exitCode } = await box.spawn(args);
    expect([VERDICT_IN[format](stdout), exitCode]).toEqual(['error', 2]);
    expect(stderr).toMatch(/^ERROR: .*(nonsense|git working tree)/);
    expect(stdout).not.toContain(box.directory);
  }
});

test.each([
  ['incomplete', 20, 'sarif', { stderr: 'down', exit: 69 }],
  ['paused', 30, 'github', { exit: 75 }],
  ['mutated', 40, 'html', { write: { 'half.js': FIXED } }],
])('a review that is %s exits %i and says so in %s, and `show` in every format', async (verdict, code, first, turn) => {
  const box = committed({ review: [turn, turn] });
  const { stdout, exitCode } = await box.spawn(['review', ...GOAL, '--format', first]);
  expect([VERDICT_IN[first](stdout), exitCode]).toEqual([verdict, code]);
  for (const format of DOCUMENTS) {
    const shown = await box.spawn(['show', '--format', format]);
    expect([VERDICT_IN[format](shown.stdout), shown.exitCode]).toEqual([verdict, 0]);
    expect(shown.stdout).not.toContain(box.directory);
    // On an added line, or reviewdog's filter would drop it.
    if (format === 'rdjson')
      expect(JSON.parse(shown.stdout).diagnostics[0].location).toMatchObject({
        path: 'half.js',
        range: { start: { line: 1 } },
      });
  }
});

test('a command with no report refuses the formats of one before it acts', async () => {
  const box = uncommitted(fixing());
  await box.lapping(RUN);
  const before = [box.state(), box.filesUnder('.git/lapping')];
  const commands = [['undo'], ['gc', '--keep', '0'], ['log'], ['status'], ['diff'], ['follow-ups'], ['contract']];
  for (const [index, args] of commands.entries()) {
    const format = DOCUMENTS[1 + (index % 4)];
    expect(await box.spawn([...args, '--format', format])).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringContaining(`\`lapping ${args[0]}\` has no report to print as ${format}`),
    });
  }
  expect([box.state(), box.filesUnder('.git/lapping')]).toEqual(before);
});

test('rules, a panel and a suggested patch reach every format', async () => {
  const box = committed({
    bug: [{ findings: [finding('bug', { fix: 'Divide by 2' })] }],
    fixes: { bug: { write: { 'half.js': FIXED } } },
  });
  box.commit({ 'run.js': 'export const run = (code) => eval(code);\n' }, 'Add run');
  const { stdout, exitCode } = await box.spawn(['review', '--panel', '--suggest', ...GOAL, '--format', 'rdjson']);
  expect(exitCode).toBe(10);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { code: { value: 'eval-usage' }, location: { path: 'run.js' } },
    { code: { value: 'review/bug' }, suggestions: [{ text: FIXED.trim() }] },
  ]);
  for (const format of ['markdown', 'sarif', 'github', 'html']) {
    const shown = (await box.spawn(['show', '--format', format])).stdout;
    expect(shown).toMatch(/eval-usage.*fix \(checked\).*one \(bug\)/s);
    expect(shown).not.toContain(box.directory);
    if (format === 'html') expect(codeIn(shown).R1).toContain('eval(code)');
  }
});

test('a SARIF fingerprint outlasts a move of the line and new words for the finding', async () => {
  const box = committed({
    review: [{ findings: [finding('Wrong')] }, { findings: [finding('Divides by three', { line: 3 })] }],
  });
  const review = async () => readSarif((await box.spawn(['review', ...GOAL, '--format', 'sarif'])).stdout).results[0];
  const first = await review();
  box.commit({ 'half.js': `// Halves.\n\n${BUGGY}` }, 'Explain it');
  const second = await review();
  expect(second.locations[0].physicalLocation.region.startLine).toBe(3);
  expect(second.partialFingerprints).toEqual(first.partialFingerprints);
});

test('a page shows the code as it was reviewed, never a private file or a secret, and outlasts its objects', async () => {
  const findings = [
    finding('bug'),
    ...['customers.txt', 'old.js', 'gone.js'].map((file) => finding(`About ${file}`, { file })),
  ];
  const verdicts = Object.fromEntries(findings.slice(1).map(({ claim }) => [claim, { verdict: 'refuted' }]));
  const box = uncommitted(
    { ...fixing(), review: [{ findings }], verdicts },
    {
      files: { 'customers.txt': 'PRIVATE\n', 'old.js': `start();\nuse('${FAKE_TOKEN}');\n` },
      settings: { private: ['customers.txt'] },
    },
  );
  const { stdout: page, exitCode } = await box.spawn([...RUN, '--format', 'html']);
  expect([exitCode, box.read('half.js')]).toEqual([0, FIXED]);
  expect(Object.values(codeIn(page)).filter(Boolean)).toEqual([
    BUGGY.replace('>', '&#62;'),
    'start();\nwithheld: this line may hold a secret\n',
  ]);
  expect(page).not.toMatch(new RegExp(`PRIVATE|${FAKE_TOKEN.slice(4)}`));

  box.collectGarbage();
  expect((await box.spawn(['show', '--format', 'html'])).stdout).toBe(page);

  const { run } = await box.lapping(['show']);
  rmSync(box.path(`.git/lapping/runs/${run}/objects`), { recursive: true });
  const bare = await box.spawn(['show', '--format', 'html']);
  expect([VERDICT_IN.html(bare.stdout), bare.exitCode]).toEqual(['pass', 0]);
  expect(codeIn(bare.stdout)).toHaveProperty('F1', undefined);
});
