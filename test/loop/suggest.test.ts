import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BUGGY, FAKE_TOKEN, FIXED, finding, fixing, GOAL, numberedLines, uncommitted } from '../support/scenario.ts';

const SUGGEST = ['review', '--suggest', ...GOAL];

const at = (line, claim) => finding(claim, { file: 'lines.txt', line });
const edit = (line) => ({ replace: [['lines.txt', `line ${line}\n`, `fixed ${line}\n`]] });
const byClaim = (report) => Object.fromEntries(report.findings.map((each) => [each.claim, each]));
const apply = (box, patch) => execFileSync('git', ['apply'], { cwd: box.root, env: box.env, input: patch });

function withLines(script, files = {}) {
  const box = uncommitted(script, { files, settings: { checks: ['touch checked'] } });
  box.write({ 'lines.txt': numberedLines(60) });
  return box;
}

test('one fixer call gives each confirmed finding a patch of its own that git apply takes, and none is applied', async () => {
  const box = withLines({
    review: [{ findings: [finding('bug'), at(10, 'first'), at(40, 'second'), at(50, 'doubtful'), at(20, 'declined')] }],
    verdicts: { doubtful: { verdict: 'uncertain' } },
    fixes: {
      bug: { write: { 'half.js': FIXED } },
      first: edit(10),
      second: edit(40),
      declined: { decline: 'it is right' },
    },
  });
  const before = box.state();
  const report = await box.lapping(SUGGEST);
  expect(report).toMatchObject({ verdict: 'findings', calls: 3, commits: [], checks: [] });
  expect(box.state()).toEqual(before);
  expect(box.calls('fix')[0].findings.map(({ claim }) => claim)).toEqual(['bug', 'first', 'second', 'declined']);

  const { bug, first, second, doubtful, declined } = byClaim(report);
  expect(declined.noPatchReason).toBe('the fixer declined: it is right');
  expect([doubtful.patch, declined.patch, first.patchAlsoFixes]).toEqual([undefined, undefined, undefined]);
  expect(report.findings.map(({ outcome }) => outcome)).toEqual(Array(5).fill('open'));
  apply(box, second.patch);
  expect(box.read('lines.txt')).toBe(numberedLines(60, { 40: 'fixed 40' }));
  apply(box, first.patch);
  box.git('apply', bug.patchFile);
  expect([box.read('lines.txt'), box.read('half.js')]).toEqual([
    numberedLines(60, { 10: 'fixed 10', 40: 'fixed 40' }),
    FIXED,
  ]);
});

test('findings whose fixes share an edit, such as an import, share one patch', async () => {
  const shared = { replace: [...edit(30).replace, ['lines.txt', 'line 1\n', 'import\nline 1\n']] };
  const box = withLines({
    review: [{ findings: [at(30, 'first'), at(50, 'second')] }],
    fixes: { first: shared, second: edit(50) },
  });
  const { first, second } = byClaim(await box.lapping(SUGGEST));
  expect(second).toMatchObject({ patch: first.patch, patchAlsoFixes: [first.id] });
  apply(box, second.patch);
  expect(box.read('lines.txt')).toBe(`import\n${numberedLines(60, { 30: 'fixed 30', 50: 'fixed 50' })}`);
});

test('a fix that the gate holds back or refuses gets no patch, and the others keep theirs', async () => {
  const box = withLines(
    {
      review: [{ findings: [at(10, 'good'), at(30, 'wide'), at(50, 'leaky')] }],
      fixes: {
        good: edit(10),
        wide: { ...edit(30), write: { 'other.js': 'edited\n' } },
        leaky: { replace: [['lines.txt', 'line 50', `token = "${FAKE_TOKEN}"`]] },
      },
    },
    { 'other.js': 'old\n' },
  );
  const report = await box.lapping(SUGGEST);
  const { good, wide, leaky } = byClaim(report);
  expect(report).toMatchObject({ verdict: 'findings', questions: [] });
  expect(wide).toMatchObject({ noPatchReason: expect.stringContaining('held back'), breaches: [{ path: 'other.js' }] });
  expect(leaky.noPatchReason).toContain('likely secret');
  expect([wide.patch, wide.patchFile, leaky.patch, leaky.patchFile]).toEqual(Array(4).fill(undefined));
  apply(box, good.patch);
  expect(box.read('lines.txt')).toBe(numberedLines(60, { 10: 'fixed 10' }));
});

test.each([
  ['a secret', `// ${FAKE_TOKEN}\n`],
  ['Latin-1', '// caf\xe9\n'],
])('a patch whose context holds %s is given as a file only', async (_, comment) => {
  const content = (code) => Buffer.from(`${comment}${code}`, 'latin1');
  const box = uncommitted(fixing({ replace: [['half.js', '/ 3', '/ 2']] }, { line: 2 }), {
    files: { 'half.js': content('') },
  });
  box.write({ 'half.js': content(BUGGY) });
  const [bug] = (await box.lapping(SUGGEST)).findings;
  expect(bug.patch).toBeUndefined();
  box.git('apply', bug.patchFile);
  expect(box.read('half.js', 'latin1')).toBe(`${comment}${FIXED}`);
});

test('a fixer that fails makes the review incomplete, and resume asks only the fixer again', async () => {
  const box = uncommitted({ ...fixing(), fix: [{ text: '?' }, { text: '?' }] });
  expect(await box.lapping(SUGGEST)).toMatchObject({ verdict: 'incomplete', calls: 4 });
  const report = await box.lapping(['resume']);
  expect(report).toMatchObject({
    verdict: 'findings',
    calls: 5,
    findings: [{ patch: expect.stringContaining('n / 2') }],
  });
  expect(box.read('half.js')).toBe(BUGGY);
});
