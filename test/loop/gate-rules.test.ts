import { readlinkSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import { BUGGY, FIXED, finding, fixing, numberedLines, RUN, Scenario, uncommitted } from '../support/scenario.ts';

const manifest = (more = {}) => `${JSON.stringify({ name: 'half', main: 'half.js', ...more }, null, 2)}\n`;
const TEST = "test('halves', () => {\n  expect(half(4)).toBe(2);\n});\n";
const files = {
  'package.json': manifest(),
  'test/half.test.js': TEST,
  'db/migrations/1.sql': 'create table a ();\n',
  'wire/format.txt': 'v1\n',
  'keep/a.js': numberedLines(50),
};
const CONTRACT = ['--contract', '../c.md', '-m', 'Halve'];

function withContract(script, settings = {}) {
  const box = uncommitted(script, { files, settings: { guarded: ['wire/**'], ...settings } });
  box.write({ '../c.md': '# Goal\nHalve\n# In scope\n- `**`\n# Non-goals\n- keep/\n' });
  return box;
}

test.each([
  [
    'adds dependency left-pad to package.json',
    { write: { 'package.json': manifest({ dependencies: { 'left-pad': '1' } }) } },
  ],
  ['changes the public signature of half in half.js', { write: { 'half.js': FIXED.replace('(n)', '(n, by)') } }],
  ['db/migrations/1.sql', { write: { 'db/migrations/1.sql': 'drop table a;\n' } }],
  ['wire/format.txt', { write: { 'wire/format.txt': 'v2\n' } }],
  ['skips the test "halves"', { replace: [['test/half.test.js', 'test(', 'test.skip(']] }],
  ['deletes the test "halves"', { write: { 'test/half.test.js': null } }],
  ['past the size budget of 30', { write: { 'half.js': `${BUGGY}${'// more\n'.repeat(31)}` } }],
  ['touches keep/a.js', { operations: [{ action: 'rename', path: 'keep/a.js', to: 'a.txt' }] }],
  ['touches keep/b.js', { write: { 'keep/b.js': '' } }],
  ['touches keep/a.js', { operations: [{ action: 'make-executable', path: 'keep/a.js' }] }],
  ['touches keep/a.js', { sh: 'ln -s ../keep/a.js test/link' }],
])('%#: a fix is held back with "%s", and widening lands it with no new call', async (words, fix) => {
  const box = withContract(fixing(fix));
  expect((await box.lapping(CONTRACT)).questions).toMatchObject([{ text: expect.stringContaining(words) }]);
  expect([box.status(), box.read('half.js')]).toEqual([' M half.js', BUGGY]);
  const report = await box.lapping(['resume', '--decide', 'F1=widen']);
  expect([report.verdict, outcomes(report), box.calls('fix').length]).toEqual(['pass', { bug: 'fixed' }, 1]);
  expect(report.contract.inScope.slice(1).join()).toContain(words.replace('touches ', ''));
});

test('what is ordinary lands: a body, a script, a long test, a moved file and a link; other languages are named', async () => {
  const write = {
    'half.js': `const two = 2;\n${FIXED.replace('2', 'two')}`,
    'package.json': manifest({ scripts: { test: 'vitest' } }),
    'test/more.test.js': TEST.replace('halves', 'more').repeat(20),
    'tool.rb': 'def run; end\n',
  };
  const operations = [{ action: 'rename', path: 'long.txt', to: 'moved.txt' }];
  const box = withContract(fixing({ write, operations, sh: 'rm test/link; ln -s ../half.js test/link' }));
  symlinkSync('half.test.js', box.path('test/link'));
  box.write({ 'long.txt': numberedLines(100) });
  box.git('add', 'long.txt', 'test');
  box.git('commit', '--quiet', '--message', 'Add a long file');
  expect(await box.lapping([...CONTRACT, '--uncommitted'])).toMatchObject({
    verdict: 'pass',
    findings: [{ outcome: 'fixed' }],
    notes: expect.arrayContaining([expect.stringContaining('signature rule did not apply to tool.rb:')]),
  });
  expect([readlinkSync(box.path('test/link')), box.status()]).toEqual(['../half.js', '']);
});

test('a signature or a migration that the change itself touched may be fixed', async () => {
  const box = withContract(
    fixing({ write: { 'half.js': FIXED.replace('(n)', '(n, a, b)'), 'db/migrations/1.sql': 'b\n' } }),
  );
  box.write({ 'half.js': BUGGY.replace('(n)', '(n, a)'), 'db/migrations/1.sql': 'a\n' });
  expect(outcomes(await box.lapping(CONTRACT))).toEqual({ bug: 'fixed' });
});

function rounds(...bodies) {
  const script = {
    review: bodies.map((_, index) => ({ findings: [finding(`bug ${index + 1}`)] })),
    fixes: Object.fromEntries(bodies.map((body, index) => [`bug ${index + 1}`, { write: { 'half.js': body } }])),
  };
  return uncommitted(script, { settings: { stages: [{ agent: 'one', rounds: 3 }] } });
}

const padded = (lines) => `${BUGGY}${numberedLines(lines).replaceAll('line', '//')}`;

test.each([
  ['to 36 changed lines', [padded(12), padded(24), padded(36)]],
  ['reworks half.js:1 for the third time', [4, 5, 6].map((by) => BUGGY.replace('3', by))],
  ['undoes the earlier fix for F1', [FIXED, `${FIXED}// a\n`, `${BUGGY}// a\n`]],
])('over the rounds of a run, the third fix is held back: "%s"', async (words, bodies) => {
  const box = rounds(...bodies);
  const { findings } = await box.lapping([...RUN, '--yes']);
  expect(findings.toSorted((first, second) => first.id.localeCompare(second.id))).toMatchObject([
    { outcome: 'fixed' },
    { outcome: 'fixed' },
    { outcome: 'deferred', reason: expect.stringContaining(words) },
  ]);
  expect(box.read('half.js')).toBe(bodies[1]);
});

test('a widened fix takes nothing from the size budget', async () => {
  const box = rounds(padded(40), padded(45));
  await box.lapping(RUN);
  expect(outcomes(await box.lapping(['resume', '--decide', 'F1=widen']))).toEqual({
    'bug 1': 'fixed',
    'bug 2': 'fixed',
  });
});

test('a parked patch still lands without a call when another fix has changed the next line', async () => {
  const box = new Scenario({ 'a.txt': '' }).agents({
    one: {
      review: [{ findings: [finding('wide', { file: 'a.txt' }), finding('bug', { file: 'a.txt', line: 2 })] }],
      fixes: {
        wide: { replace: [['a.txt', 'one', '1']], write: { 'b.txt': '' } },
        bug: { replace: [['a.txt', 'two', '2']] },
      },
    },
  });
  box.write({ 'a.txt': 'one\ntwo\n' });
  await box.lapping(RUN);
  const calls = box.calls('fix').length;
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).verdict).toBe('pass');
  expect([box.read('a.txt'), box.calls('fix').length]).toEqual(['1\n2\n', calls]);
});

test('widening allows the patch that was shown, not whatever a later try does', async () => {
  const fixes = { bug: { write: { 'a.js': 'BROKEN\n' } }, 'bug (again)': { write: { 'a.js': '', 'b.js': '' } } };
  const box = uncommitted({ ...fixing(), fixes }, { settings: { checks: ['[ ! -s a.js ]'] } });
  await box.lapping(RUN);
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).questions).toMatchObject([
    { text: expect.stringContaining('touches b.js') },
  ]);
  expect(box.status()).toBe(' M half.js');
});

test('when a batch is too large, the smallest fixes get the budget first', async () => {
  const box = new Scenario({ 'a.txt': '', 'b.txt': '' }).agents({
    one: {
      review: [{ findings: [finding('large', { file: 'a.txt' }), finding('small', { file: 'b.txt' })] }],
      fixes: { large: { write: { 'a.txt': `a\n${numberedLines(29)}` } }, small: { write: { 'b.txt': 'c\n' } } },
    },
  });
  box.write({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  expect(outcomes(await box.lapping([...RUN, '--yes']))).toEqual({ large: 'deferred', small: 'fixed' });
});
