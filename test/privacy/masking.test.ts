import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { tailOf } from '../../src/process/run-program.ts';
import { maskSecrets } from '../../src/rules/mask.ts';
import { BEFORE, BUGGY, committed, FAKE_TOKEN, FIXED, finding, RUN, uncommitted } from '../support/scenario.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { madeUp, PASSWORD, privateKey } from './made-up.ts';
import { filesHolding } from './search.ts';

const token = (seed) => `ghp_${madeUp(36, seed)}`;

/** The state files that hold a secret, apart from those that must be exact: git objects, patches and saved bytes. */
function recordsHolding(box, secret) {
  const savedSource = filesHolding(box, '\nexport ', ['.git/lapping']);
  const exact = (path) => /\/(objects|patches|before-commit)\/|\.pack$/.test(path) || savedSource.includes(path);
  return filesHolding(box, secret, ['.git/lapping'])
    .filter((path) => !exact(path))
    .map((path) => basename(path));
}

function editSettings(box, edit) {
  const settings = JSON.parse(box.read(join(box.home, '.config/lapping/config.jsonc')));
  edit(settings);
  box.userSettings(settings);
}

test('a waived secret that models, a check and the user repeat is masked wherever it is shown or recorded', async () => {
  const line = `const password = "${PASSWORD}";\n`;
  const [bug, far, slight] = ['bug', 'far', 'slight'].map((name) => `${name}: [secret] is weak`);
  const said = (claim) => claim.replace('[secret]', PASSWORD);
  const box = uncommitted(
    {
      review: [
        { findings: [finding(said(bug), { line: 2 }), finding(said(far), { file: 'far.js' })] },
        { findings: [finding(said(slight), { file: 'other.js', evidence: PASSWORD })] },
      ],
      verdicts: { [slight]: { verdict: 'refuted', reason: `${PASSWORD} is for tests` } },
      fixes: { [bug]: { replace: [['half.js', '/ 3', '/ 2']] }, [far]: { replace: [['far.js', 'old', 'new']] } },
      message: [{ answer: { subject: `Halve numbers for ${PASSWORD}` } }],
    },
    {
      files: { 'far.js': `// ${FAKE_TOKEN}\nexport const old = 1;\n`, 'other.js': 'other\n' },
      settings: { checks: ['sed -n \'s/.*"\\(.*\\)".*/saw \\1/p\' half.js; false'] },
    },
  );
  box.write({ 'half.js': `${line}${BUGGY}` });
  await box.lapping(['--goal', 'Halve numbers']);
  const asked = await box.lapping(['resume', '--decide', `F1=dismiss:${PASSWORD} is revoked`]);
  expect(asked.questions).toMatchObject([{ patch: expect.stringContaining(' // [secret]\n-export const old') }]);
  expect(box.read(asked.findings.find(({ claim }) => claim === far).parkedPatch)).toContain(FAKE_TOKEN);
  const { stdout, stderr, exitCode } = await box.spawn(['resume', '--yes']);
  expect(exitCode).toBe(0);
  expect(stdout).toContain('dismissed: [secret] is revoked');
  expect(stdout).toContain('saw [secret]');
  expect(stdout).toContain('[secret] is for tests');
  expect(box.message()).toContain('Halve numbers for [secret]');
  expect(box.git('show', 'HEAD:half.js')).toBe(`${line}${FIXED}`.trim());

  const followUps = (await box.spawn(['follow-ups'])).stdout;
  expect(followUps).toContain('is weak');
  expect(Object.keys(box.filesUnder('.git/lapping/settled'))).toHaveLength(1);
  const shown = [JSON.stringify(asked), stdout, stderr, followUps, box.message()].join();
  for (const secret of [PASSWORD, FAKE_TOKEN]) {
    expect(shown).not.toContain(secret);
    expect(recordsHolding(box, secret)).toEqual([]);
  }
});

test('commands run as they were typed, on resume and in a later run too, and their secrets are kept in one file', async () => {
  const [forAgent, forCheck, forDoneWhen, inGoal, inMessage] = [madeUp(20, 1), ...[2, 3, 4, 5].map(token)];
  const box = uncommitted({ review: [{ exit: 75 }] }, { settings: { checks: [`echo ${forCheck} >> ../ran`] } });
  editSettings(box, ({ agents: { one } }) => {
    one.command = ['sh', '-c', 'echo "$2" >> "$0"; shift 2; exec "$@"', box.path('../ran'), '--token', forAgent].concat(
      one.command,
    );
  });
  box.write({ '../contract.md': `## Goal\nDrop ${inGoal}\n## Done when\n- \`$ echo ${forDoneWhen} >> ../ran\`\n` });
  const ran = () => box.read('../ran').trim().split('\n');

  const paused = await box.spawn(['--contract', '../contract.md', '--no-commit', '--format', 'markdown']);
  expect(paused.exitCode).toBe(30);
  const resumed = await box.lapping(['resume']);
  expect(resumed).toMatchObject({ verdict: 'pass', contract: { goal: 'Drop [secret]' } });
  expect(resumed.checks.map(({ run }) => run)).toEqual(['echo [secret 2] >> ../ran', 'echo [secret 3] >> ../ran']);
  expect(ran()).toEqual([forAgent, forAgent, forCheck, forDoneWhen]);

  editSettings(box, (settings) => settings.checks.pop());
  const later = await box.lapping(['-m', `Halve without ${inMessage}`]);
  expect(later).toMatchObject({
    contractSource: 'earlier-run',
    notes: expect.arrayContaining([expect.stringContaining('-m message')]),
  });
  expect(ran().slice(4)).toEqual([forAgent, forDoneWhen]);
  expect(box.message()).toBe('Halve without [secret]');

  const shown = JSON.stringify([paused.stdout, paused.stderr, resumed, later, box.calls()]);
  for (const secret of [forAgent, forCheck, forDoneWhen, inGoal, inMessage]) {
    expect(shown).not.toContain(secret);
    const expected = secret === inGoal || secret === inMessage ? [] : ['sealed.json'];
    expect([...new Set(recordsHolding(box, secret))]).toEqual(expected);
  }

  box.write({ '../contract.md': '## Goal\nHalve\n## Done when\n- `$ echo [secret 1]`\n' });
  expect((await box.lapping(['--contract', '../contract.md'])).error.message).toContain('in the place of a secret');
});

test("a secret in a commit message, an issue, an agent's error or a hook's output reaches no model, report or record", async () => {
  const [inCommit, inIssue, inHook] = [1, 2, 3].map(token);
  const inVariable = madeUp(24, 4);
  const box = committed({
    review: [{ findings: [finding('bug')] }],
    verify: [{ exit: 1, stderr: `Error: ${inVariable} was refused` }],
    fixes: { bug: { write: { 'half.js': FIXED } } },
  });
  box.commit({ 'more.js': BEFORE }, `Stop using ${inCommit}\n\nCloses #12`);
  const issue = JSON.stringify({ title: 'Rotate the key', body: `It is ${inIssue}.` });
  // A scripted stand-in for the GitHub CLI.
  box.write({ [join(box.bin, 'gh')]: `#!/bin/sh\n[ "$1" = issue ] && echo '${issue}'\n` }, 0o755);
  // The line is longer than what is kept of a hook's output, and the limit falls inside the token.
  box.hook('pre-commit', `echo "denied ${inHook} ${'x'.repeat(3975)}"; exit 1`);

  const report = await box.lapping([], { env: { SERVICE_TOKEN: inVariable } });
  expect(report.contract.goal).toMatch(/Stop using \[secret\].*It is \[secret\]/s);
  expect(report.stopped).toMatchObject({ kind: 'commit-refused', detail: expect.stringMatching(/^denied \[secret\]/) });
  expect(box.everythingWritten()).toContain('Error: [secret] was refused');
  const given = JSON.stringify([
    box.calls().map(({ prompt }) => prompt),
    box.filesUnder(join(report.workDirectory, 'materials')),
  ]);
  for (const secret of [inCommit, inIssue, inHook, inVariable]) {
    expect(JSON.stringify(report) + given).not.toContain(secret.slice(-12));
    expect(filesHolding(box, secret.slice(-12), ['.git/lapping'])).toEqual([]);
  }
});

test('a secret typed at a question, or in a mistaken argument, is masked', async () => {
  const box = uncommitted(
    { review: [{ findings: [finding('far')] }], verdicts: { far: { scope: 'stretching' } } },
    { settings: { checks: [] } },
  );
  const terminal = openTerminal(box, ['--no-commit']);
  await terminal.answer('What is this change for?', `Drop ${token(1)}`, KEYS.enter);
  await terminal.answer('What should happen?', KEYS.down, KEYS.down, KEYS.enter);
  await terminal.answer('Why dismiss', `only ${token(2)} fails`, KEYS.enter);
  expect(await terminal.exitCode()).toBe(0);
  expect(box.everythingWritten()).toMatch(/Drop \[secret\].*only \[secret\] fails/);
  expect(filesHolding(box, 'ghp_', ['.git/lapping'])).toEqual([]);
  expect((await box.lapping([...RUN, `--token=${token(3)}`])).error.message).toContain("'--token=[secret]'");
});

test('wherever the limit on an output falls, no part of a secret is left in the open', async () => {
  const output = `first\n{"user":"me","password":"${PASSWORD}"} ${FAKE_TOKEN}\n${privateKey()}\nlast ${FAKE_TOKEN}`;
  for (let characters = 65; characters <= output.length; characters += 3) {
    const tail = tailOf(output, 40, characters);
    expect(tail.length).toBeLessThanOrEqual(characters);
    const masked = await maskSecrets(tail);
    expect(masked).not.toMatch(/[A-Za-z0-9]{12}/);
    expect(masked).not.toContain(FAKE_TOKEN.slice(-3));
  }
  expect([tailOf(output, 40, output.length), tailOf('a\nb\nc\nd\n'), tailOf('')]).toEqual([output, 'b\nc\nd', '']);
});
