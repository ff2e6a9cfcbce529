import { expect, test } from 'vitest';
import { BUGGY, committed, FIXED, finding, GOAL, numberedLines, Scenario } from '../support/scenario.ts';

// With the cache, a later run's reviewer would not get to say the same in other words.
const ANEW = [...GOAL, '--no-cache'];
const CLAIM = 'The file handle is never closed when parsing throws, so it leaks';
const REWORDED = 'Leaks the file handle if the parser throws an error';
const refuted = { [CLAIM]: { verdict: 'refuted' } };
const twice = (details = {}) => [{ findings: [finding(CLAIM)] }, { findings: [finding(REWORDED, details)] }];
const creeping = { write: { 'other.js': 'new\n' } };
const roles = (box) => box.calls().map(({ role }) => role);

test('a rejected finding is not verified in a later run, though reworded, moved and rebased', async () => {
  const box = committed({ review: twice({ line: 21 }), verdicts: refuted });
  const first = await box.lapping(ANEW);
  box.commit({ 'half.js': `${numberedLines(20)}${BUGGY}` }, 'Add a header');
  box.git('switch', '--quiet', 'main');
  box.commit({ 'main.js': '' }, 'Move on');
  box.git('rebase', '--quiet', 'main', 'feature');
  expect(await box.lapping(ANEW)).toMatchObject({
    verdict: 'pass',
    findings: [{ claim: REWORDED, outcome: 'rejected', settledIn: first.run }],
  });
  expect(roles(box)).toEqual(['review', 'verify', 'review']);
  expect(box.calls('review')[1].findings).toMatchObject([{ claim: CLAIM, line: 21, outcome: 'rejected' }]);
});

test.each([
  ['its line has changed', (box) => box.commit({ 'half.js': FIXED }, 'Edit the line')],
  ['the run is on another branch', (box) => box.git('switch', '--quiet', '--create', 'other')],
])('it is verified again when %s', async (_, change) => {
  const box = committed({ review: twice(), verdicts: { ...refuted, [REWORDED]: { verdict: 'refuted' } } });
  await box.lapping(ANEW);
  change(box);
  await box.lapping([...ANEW, '--base', 'main']);
  expect(roles(box)).toEqual(['review', 'verify', 'review', 'verify']);
});

test("a branch's decisions follow it into another worktree", async () => {
  const box = committed({ review: twice(), verdicts: refuted });
  await box.lapping(ANEW);
  box.git('switch', '--quiet', 'main');
  box.git('worktree', 'add', '--quiet', '../linked', 'feature');
  expect((await box.lapping(['-C', '../linked', ...ANEW])).findings).toMatchObject([{ outcome: 'rejected' }]);
});

test('a disputed finding gets one second look, from whichever run another reviewer raises it in', async () => {
  const always = { review: [1, 2].map(() => ({ findings: [finding(CLAIM)] })), verdicts: refuted };
  const box = new Scenario({ 'half.js': '' }).agents({ one: always, two: always, three: always });
  box.write({ 'half.js': BUGGY });
  for (const [stages, verifications] of [
    ['one', 1],
    ['one,two', 2],
    ['three', 2],
  ]) {
    await box.lapping([...ANEW, '--no-commit', '--stages', stages]);
    expect(box.calls('verify')).toHaveLength(verifications);
  }
});

test.each([
  ['defer', 'deferred'],
  ['dismiss:intended', 'rejected'],
])('after %s the question is not asked again', async (choice, outcome) => {
  const box = committed({ review: twice(), fixes: { [CLAIM]: creeping } });
  expect((await box.lapping(ANEW)).verdict).toBe('paused');
  await box.lapping(['resume', '--decide', `F1=${choice}`]);
  expect(await box.lapping(ANEW)).toMatchObject({ verdict: 'pass', findings: [{ outcome }], questions: [] });
  expect(roles(box)).toEqual(['review', 'verify', 'fix', 'review']);
});

test('what an earlier run deferred is still a follow-up when no reviewer repeats it', async () => {
  const box = committed({ review: [twice()[0]], fixes: { [CLAIM]: creeping } });
  await box.lapping([...ANEW, '--yes']);
  expect(await box.lapping(ANEW)).toMatchObject({ findings: [], followUps: [{ claim: CLAIM, kind: 'held-back' }] });
});

test.each([
  ['the contract lets its file in', ['--contract', '../c.md']],
  ['the run is told to widen', [...ANEW, '--on-stretch', 'widen']],
])('a held-back fix gets another go once %s', async (_, args) => {
  const box = committed({ review: twice(), fixes: { [CLAIM]: creeping, [REWORDED]: creeping } });
  await box.lapping([...ANEW, '--yes']);
  box.write({ '../c.md': '# Goal\nHalve\n# In scope\n- other.js\n' });
  expect((await box.lapping(args)).findings).toMatchObject([{ outcome: 'fixed' }]);
});

test('a decision can be changed after the run has passed, and is then no longer settled', async () => {
  const box = new Scenario({ 'half.js': '' }).agents({ one: { review: [twice()[0]], fixes: { [CLAIM]: creeping } } });
  box.git('switch', '--quiet', '--create', 'feature');
  box.write({ 'half.js': BUGGY });
  expect((await box.lapping([...ANEW, '--yes'])).verdict).toBe('pass');
  box.write({ 'next.js': 'another change\n' });
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).error.message).toContain(
    'uncommitted work since: next.js',
  );
  box.write({ 'next.js': null });
  const report = await box.lapping(['resume', '--decide', 'F1=widen']);
  expect(report).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
  expect(report.commits.map((commit) => box.committedPaths(commit))).toEqual([['half.js'], ['other.js']]);
  expect((await box.lapping(ANEW)).followUps).toEqual([]);
});

test('damaged decisions are named, and left alone', async () => {
  const box = committed({ review: twice(), verdicts: refuted });
  await box.lapping(ANEW);
  const file = `.git/lapping/settled/${Object.keys(box.filesUnder('.git/lapping/settled'))[0]}`;
  box.write({ [file]: '{"formatVersion":2}' });
  expect((await box.lapping(ANEW)).error.message).toContain(`${file} is damaged, or was written by a newer lapping`);
  expect(box.read(file)).toBe('{"formatVersion":2}');
});

test('what was out of scope stays so for the same goal, and is judged anew for another', async () => {
  const box = committed({ review: [1, 2, 3].map(() => twice()[0]), verdicts: { [CLAIM]: { scope: 'out-of-scope' } } });
  for (const [args, verifications] of [
    [ANEW, 1],
    [ANEW, 1],
    [['--goal', 'Stop the leak'], 2],
  ]) {
    await box.lapping(args);
    expect(box.calls('verify')).toHaveLength(verifications);
  }
});

test('a fix that was deferred unasked is open when its finding comes back as critical', async () => {
  const box = committed({ review: twice({ severity: 'critical' }), fixes: { [CLAIM]: creeping } });
  await box.lapping([...ANEW, '--yes']);
  expect((await box.lapping([...ANEW, '--yes'])).findings).toMatchObject([{ severity: 'critical', outcome: 'open' }]);
  expect(box.calls('verify')).toHaveLength(1);
});
