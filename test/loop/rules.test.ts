import { expect, test } from 'vitest';
import { BUGGY, committed, FAKE_TOKEN, FIXED, fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';

const FREE = ['--stages', 'rules'];
const EVAL = 'export const run = (code) => eval(code);\n';
const SAFE = 'export const run = (code) => JSON.parse(code);\n';
const NOISE = 'console.log(1);\n// TODO: tidy\n';

const byRule = (report) => Object.fromEntries(report.findings.map(({ rule, outcome }) => [rule ?? 'model', outcome]));
const roles = (box) => box.calls().map(({ role }) => role);

/** The change adds a call of eval, which the scripted fixer rewrites as `fixed`. */
function withEval(fixed, script = {}) {
  const box = uncommitted({ fix: [{ write: { 'run.js': fixed }, answer: { fixed: ['R1'] } }], ...script });
  box.write({ 'run.js': EVAL });
  return box;
}

test('a review lists what every rule finds beside a secret, and calls no model', async () => {
  const box = uncommitted();
  box.write({ 'run.js': `${NOISE}${EVAL}const token = '${FAKE_TOKEN}';\n` });
  const report = await box.lapping(['review', ...GOAL]);
  expect(report).toMatchObject({ verdict: 'findings', calls: 0 });
  expect(report.findings.map(({ rule, line, severity, outcome }) => `${rule} ${line} ${severity} ${outcome}`)).toEqual([
    'eval-usage 3 critical open',
    'hardcoded-secret 4 critical open',
    'no-console-log 1 minor open',
    'todo-fixme 2 nit open',
  ]);
  expect(report.findings.filter(({ fix, sources }) => fix && sources.join() === 'rules')).toHaveLength(4);
});

test('--fail-on and --max-findings each decide the exit code', async () => {
  const box = uncommitted();
  box.write({ 'run.js': NOISE });
  const exit = async (...flags) => (await box.lapping(['review', ...FREE, ...flags])).exitCode;
  expect([await exit(), await exit('--fail-on', 'minor')]).toEqual([0, 10]);
  expect([await exit('--max-findings', '2'), await exit('--max-findings', '1')]).toEqual([0, 10]);
});

test('style rules neither hold up nor alter a finish, in the change or in a fix', async () => {
  const box = uncommitted(fixing({ write: { 'half.js': `${FIXED}console.log(2);\n` } }));
  box.write({ 'run.js': NOISE });
  const report = await box.lapping(RUN);
  expect(report.findings.map(({ id, file, outcome }) => `${id} ${file} ${outcome}`)).toEqual([
    'F1 half.js fixed',
    'R3 half.js deferred',
    'R1 run.js deferred',
    'R2 run.js deferred',
  ]);
  expect(report.verdict).toBe('pass');
  expect(roles(box)).toEqual(['review', 'verify', 'fix', 'review']);
  expect(box.calls().flatMap(({ findings }) => findings.map(({ id }) => id))).toEqual(['F1', 'F1', 'F1']);
  expect([box.git('show', 'HEAD:run.js'), box.status()]).toEqual([NOISE.trimEnd(), '']);
});

test("a rule's critical finding is verified and fixed before the first review, and earns no trailer", async () => {
  const box = withEval(SAFE);
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({
    verdict: 'pass',
    findings: [{ rule: 'eval-usage', outcome: 'fixed', reReviewed: true }],
  });
  expect(roles(box)).toEqual(['verify', 'fix', 'review']);
  expect([box.read('run.js'), box.message()]).toEqual([SAFE, 'Halve numbers']);
});

test.each([
  ['rewords the line', { 'run.js': EVAL.replace('eval(code)', 'eval(String(code))') }, 'breaks the rule'],
  ['moves it to another file', { 'run.js': SAFE, 'other.js': EVAL }, 'breaks the rule'],
  ['waives it', { 'run.js': `// lapping-allow eval-usage\n${EVAL}`, 'other.js': '\n' }, 'waives a rule'],
])('a fix that only %s is refused, and not tried for ever', async (_, write, why) => {
  const box = withEval(SAFE, { fix: [{ write, answer: { fixed: ['R1'] } }] });
  box.write({ 'other.js': '// lapping-allow no-console-log\n' });
  const report = await box.lapping([...RUN, '--on-stretch', 'widen']);
  expect(report).toMatchObject({ verdict: 'findings', findings: [{ id: 'R1', reason: expect.stringContaining(why) }] });
  expect(roles(box)).toEqual(['verify', 'fix', 'review']);
  expect(box.read('run.js')).toBe(EVAL);
});

test('a finding that still matches after its fix stays open, also when a red check has that fix landed twice', async () => {
  const box = uncommitted(
    { fix: [{ write: { 'run.js': `// Trusted.\n  ${EVAL}` }, answer: { fixed: ['R1'] } }] },
    { settings: { checks: [{ run: 'exit 1', when: 'final' }] } },
  );
  box.write({ 'run.js': EVAL });
  const report = await box.lapping(RUN);
  expect(report.stderr).toContain('Rolling back');
  expect(report).toMatchObject({
    verdict: 'findings',
    commits: [],
    findings: [{ id: 'R1', line: 2, outcome: 'open' }],
  });
});

test('a refutation stays with its function: the same line elsewhere is verified again, and so is a reopened one', async () => {
  const inside = (name) => `export function ${name}(code) {\n  return eval(code);\n}\n`;
  const refuting = { answer: { verdicts: [{ id: 'R1', verdict: 'refuted', reason: 'the code is a constant' }] } };
  const box = uncommitted({ review: [{ exit: 69 }], verify: [refuting, refuting] });
  box.write({ 'run.js': inside('constant') });
  expect(byRule(await box.lapping([...RUN, '--no-commit']))).toEqual({ 'eval-usage': 'rejected' });
  box.write({ 'run.js': inside('handle') });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(box.calls('verify')).toHaveLength(2);
  expect((await box.lapping(['resume', '--decide', 'R1=reopen'])).verdict).toBe('findings');
  expect(roles(box).slice(-2)).toEqual(['verify', 'fix']);
});

test('conflict markers count in a lock file, where no other rule does', async () => {
  const box = uncommitted();
  box.write({ 'yarn.lock': `# TODO: sort\n${'<'.repeat(7)} HEAD\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} other\n` });
  expect(byRule(await box.lapping([...RUN, ...FREE]))).toEqual({ 'conflict-marker': 'open' });
});

test('what a commit hook rewrites does not start the loop again', async () => {
  const box = uncommitted({}, { files: { 'old.js': EVAL } });
  box.write({ 'old.js': `${EVAL}// More.\n` });
  box.hook('pre-commit', "sed -i 's/;$//' old.js; git add old.js");
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 1, commits: [expect.any(String)] });
});

test('a fix that breaks a grave rule is refused before it is committed', async () => {
  const box = committed(fixing({ write: { 'half.js': "export const half = (n) => eval('n / 2');\n" } }));
  const report = await box.lapping(GOAL);
  expect(report).toMatchObject({
    verdict: 'findings',
    commits: [],
    findings: [{ reason: expect.stringContaining('eval-usage') }],
  });
  expect(box.read('half.js')).toBe(BUGGY);
});

test('a refuted finding of a rule is not verified again, until the user writes another such line', async () => {
  const refuting = { answer: { verdicts: [{ id: 'R1', verdict: 'refuted', reason: 'the code is a constant' }] } };
  const box = withEval(SAFE, { verify: [refuting] });
  expect(byRule(await box.lapping([...RUN, '--no-commit']))).toEqual({ 'eval-usage': 'rejected' });
  box.write({ 'run.js': `\n${EVAL}` });
  expect(await box.lapping([...RUN, '--no-commit'])).toMatchObject({ verdict: 'pass', calls: 1 });
  box.write({ 'run.js': EVAL.replace('(code);', '(code + input);') });
  expect(await box.lapping([...RUN, ...FREE])).toMatchObject({ verdict: 'findings' });
});

test('with no model a grave finding stays open until its line is mended, and a dismissal does not pass to a new line', async () => {
  const box = uncommitted();
  box.write({ 'run.js': EVAL, 'a.test.js': "it.only('a', () => {});\n" });
  const report = await box.lapping([...RUN, ...FREE]);
  expect(report).toMatchObject({ verdict: 'findings', calls: 0, commits: [] });
  const { id } = report.findings.find(({ rule }) => rule === 'eval-usage');
  expect((await box.lapping(['resume', '--decide', `${id}=dismiss:it is a constant`])).verdict).toBe('findings');

  box.write({ 'run.js': 'eval(input);\n', 'a.test.js': "it('a', () => {});\n" });
  expect((await box.lapping(['resume'])).findings.map(({ outcome }) => outcome).sort()).toEqual([
    'fixed',
    'open',
    'rejected',
  ]);
  box.write({ 'run.js': 'eval(input); // lapping-allow eval-usage\n' });
  const last = await box.lapping(['resume']);
  expect(last).toMatchObject({ verdict: 'pass', commits: [box.head()] });
  expect(last.notes).toContain('Waived by a comment: run.js:1 (eval-usage).');
});

test("under --fixer me a rule's finding is the user's to fix", async () => {
  const box = withEval(SAFE);
  expect((await box.lapping([...RUN, '--fixer', 'me'])).verdict).toBe('paused');
  box.write({ 'run.js': SAFE });
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', findings: [{ id: 'R1', outcome: 'fixed' }] });
});

test('without the rules stage only the secret scan runs', async () => {
  const box = withEval(SAFE);
  expect(await box.lapping(['review', ...GOAL, '--stages', 'one'])).toMatchObject({ verdict: 'pass', findings: [] });
});

test('matches past the limit of a rule are counted, and rule out a pass where they could have', async () => {
  const box = uncommitted();
  box.write({ 'run.js': 'console.log(1);\n'.repeat(1003) });
  const report = await box.lapping(['review', ...FREE]);
  expect(report).toMatchObject({ verdict: 'pass', summary: { minor: 1000 } });
  expect(report.notes).toContainEqual(expect.stringContaining('3 more times'));
  expect((await box.lapping(['review', ...FREE, '--fail-on', 'minor'])).verdict).toBe('incomplete');
  expect((await box.lapping(['review', ...FREE, '--max-findings', '1001'])).verdict).toBe('incomplete');
  expect((await box.spawn(['show'])).stdout).toContain('and 990 more');
});

test.each([
  ['a generated header', { 'run.js': `// @generated\n${EVAL}` }, 'makes run.js count as generated'],
  ['a NUL byte', { 'run.js': `${EVAL}// \0\n` }, 'makes run.js count as unreadable'],
  ['a minified name', { 'run.js': SAFE, 'run.min.js': EVAL }, 'makes run.min.js count as generated'],
  ['an attribute', { '.gitattributes': 'run.js linguist-generated\n' }, '.gitattributes'],
])('a fix that hides code behind %s is refused', async (_, write, why) => {
  const box = withEval(SAFE, { fix: [{ write, answer: { fixed: ['R1'] } }] });
  const report = await box.lapping([...RUN, '--on-stretch', 'widen']);
  expect(report).toMatchObject({ verdict: 'findings', findings: [{ id: 'R1', reason: expect.stringContaining(why) }] });
  expect([box.read('run.js'), report.commits]).toEqual([EVAL, []]);
});

test("a fix may edit a line that has the user's waiver, and may not bring one to another line", async () => {
  const waived = (code) => `${code}console.log(half(2)); // lapping-allow no-console-log\n`;
  const edited = waived(FIXED).replace('half(2)', 'half(4)');
  const editing = uncommitted(fixing({ write: { 'half.js': edited } }));
  editing.write({ 'half.js': waived(BUGGY) });
  expect([(await editing.lapping(RUN)).verdict, editing.read('half.js')]).toEqual(['pass', edited]);

  const waiver = '// lapping-allow eval-usage\n';
  const moving = withEval(`${waiver}${EVAL}`);
  moving.write({ 'run.js': `${waiver}start();\n${EVAL}` });
  expect((await moving.lapping(RUN)).findings).toMatchObject([
    { outcome: 'open', reason: expect.stringContaining('waives a rule') },
  ]);
});

test('what a rule finds on an added line is not put off as out of scope', async () => {
  const verdicts = [{ id: 'R1', verdict: 'confirmed', scope: 'out-of-scope', reason: 'not about halving' }];
  const box = withEval(SAFE, { verify: [{ answer: { verdicts } }] });
  expect([(await box.lapping(RUN)).findings[0].outcome, box.read('run.js')]).toEqual(['fixed', SAFE]);
});

test('a review of the checkout says when the change turns its own rules off', async () => {
  const box = committed();
  box.commit({ 'run.js': EVAL, '.lapping.jsonc': '{ "rules": { "off": ["eval-usage"] } }' }, 'Run code');
  expect((await box.lapping(['review', ...FREE])).notes.join()).toMatch(/tree's version, with eval-usage turned off/);
  const ranged = await box.lapping(['review', ...FREE, '--range', 'main..']);
  expect([byRule(ranged), ranged.notes.join()]).toEqual([
    { 'eval-usage': 'open' },
    expect.not.stringContaining('version'),
  ]);
});

test('a page shows a short password nowhere', async () => {
  const box = uncommitted();
  box.write({ 'run.js': `const password = '${'hunter'}2';\nlogin('bob', 'hunter2');\nstart();\n` });
  const { stdout } = await box.spawn(['review', ...FREE, '--format', 'html']);
  expect([stdout.includes('start();'), stdout.includes('hunter2')]).toEqual([true, false]);
});
