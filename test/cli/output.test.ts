import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, Sandbox } from '../support/sandbox.ts';
import { committed, FIXED, finding, RUN, uncommitted } from '../support/scenario.ts';

test('the text report gives each reviewer, each outcome with its reason, and what was skipped; progress is plain lines on stderr', async () => {
  const box = uncommitted(
    {
      review: [{ findings: [finding('Divides by three'), finding('Throws on zero'), finding('Old bug')] }],
      verdicts: {
        'Throws on zero': { verdict: 'refuted', reason: 'zero halves to zero' },
        'Old bug': { scope: 'out-of-scope', reason: 'in the base too' },
      },
      fixes: { 'Divides by three': { write: { 'half.js': FIXED } } },
    },
    {
      settings: {
        stages: [
          { agent: 'one', rounds: 1 },
          { agent: 'codex', optional: true },
        ],
      },
    },
  );
  box.write({ 'logo.png': Buffer.from([0]) });
  const { stdout, stderr } = await box.spawn([...RUN, '--uncommitted']);
  expect(stdout).toBe(`Change
  pre-commit: 1 edited file, 1 untracked, against HEAD
  Goal: Halve numbers
  Size: 2 lines in 1 file (+1 -1) before, 2 lines in 1 file (+1 -1) after

Reviewers
  one    findings after 1 round: reached its cap of 1
         model one-1 (the setting agents.one.model)
  codex  skipped: codex is not installed
  Verified by one (one-1, same vendor as the reviewer)
  Fixed by one (one-1, same vendor as the reviewer)
  3 model calls

Fixed
  F1 major half.js:1 from one [not re-reviewed]
      Divides by three
      scripted

Deferred
  F3 major half.js:1 from one
      Old bug
      out of scope: in the base too

Rejected
  F2 major half.js:1 from one [disputed]
      Throws on zero
      refuted: zero halves to zero

Skipped files
  logo.png (binary)

Checks
  No checks ran.

PASS: 1 fixed, 1 deferred, 1 rejected. 1 fix was not re-reviewed. Committed ${box.head().slice(0, 7)}. \`lapping diff\` shows the fixes. \`lapping follow-ups\` prints 1 follow-up for your tracker.`);
  expect(stderr).toContain('one round 1/1: one (one-1) is reviewing\n');
  expect(stderr).not.toContain('\u001b');
});

test("an agent's text stays text in the report, the progress and the commit", async () => {
  const claim =
    'Bad \u001b[2J\u009b\u202e thing [skip ci]\n::error::forged\n##[error]x\n\nSigned-off-by: Nobody <a@example.invalid>';
  const box = committed({
    review: [{ findings: [finding(claim)] }],
    fixes: { [claim]: { write: { 'half.js': FIXED } } },
  });
  const { stdout, stderr, exitCode } = await box.spawn([]);
  expect(exitCode).toBe(0);
  for (const text of [stdout, stderr, box.message()]) {
    expect(text).toContain('forged');
    expect(text.replaceAll('\n', '')).not.toMatch(/\p{Cc}|\u202e|##\[/u);
    expect(text).not.toMatch(/^\s*::/m);
  }
  expect(box.message()).not.toContain('[skip ci]');
  expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Assisted-by: Scripted one:one-1');
});

test.each([
  [['--nonsense'], "unknown option '--nonsense'"],
  [['finsh'], '"finsh" is not a command'],
  [['--max-calls', 'many'], 'whole number'],
  [['--goal', ' '], 'must not be empty'],
  [['--range', 'a..b', '--staged'], 'cannot be used with'],
  [['--stages', 'codx'], 'no agent "codx"'],
  [['--contract', 'missing.md'], 'no such file'],
  [['-C', 'missing'], 'not a folder'],
  [['-C', '../home'], 'not in a git working tree'],
  [['--', '../outside'], 'outside the repository'],
  [['resume'], 'no run yet'],
])('%j is one error object with a suggestion, and exit 2', async (args, words) => {
  expect(await new Sandbox({ 'a.js': '' }).lapping(args)).toMatchObject({
    formatVersion: 1,
    verdict: 'error',
    exitCode: 2,
    findings: [],
    error: { message: expect.stringContaining(words), suggestion: expect.stringMatching(/\w+ \w+/) },
  });
});

test('the built bin runs by itself, and prints its version and help', async () => {
  const { env } = new Sandbox();
  const run = async (...args) => (await execa(BIN, args, { env, extendEnv: false })).stdout;
  expect(await run('--version')).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
  expect(await run('--help')).toMatch(/finish.*contract.*resume.*diff/s);
});

test('the demo lands one fix, refutes one finding and holds one fix back, and says that it is scripted', async () => {
  const { stdout } = await execa(process.execPath, ['scripts/demo/run.mjs'], {
    env: new Sandbox().env,
    extendEnv: false,
  });
  expect(stdout).toMatch(
    /SCRIPTED.*held back: .*refuted: .*PASS: 1 fixed, 1 deferred, 1 rejected.*Assisted-by: Scripted reviewer/s,
  );
});
