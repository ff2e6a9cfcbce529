import { describe, expect, test } from 'vitest';
import { outcomes, statuses } from '../support/sandbox.ts';
import { BUGGY, committed, FIXED, finding, fixing, RUN, Scenario, uncommitted } from '../support/scenario.ts';

const ME = [...RUN, '--fixer', 'me'];
const files = { 'other.js': 'other\n' };

async function handedOver(box, args = ME) {
  const report = await box.lapping(args);
  expect(report).toMatchObject({ verdict: 'paused', exitCode: 30, stopped: { kind: 'fixer' } });
  expect(box.calls('fix')).toEqual([]);
  return box;
}

test('the run pauses with the confirmed findings; the edits are re-reviewed by the stage that raised them, and credited', async () => {
  const box = new Scenario({ 'half.js': '' }).agents({ cheap: {}, one: fixing() });
  box.write({ 'half.js': BUGGY });
  await handedOver(box);
  box.write({ 'half.js': FIXED });
  const report = await box.lapping(['resume']);
  expect(report).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed', reReviewed: true }] });
  expect([statuses(report, 'cheap'), statuses(report, 'one')]).toEqual([['clean'], ['findings', 'clean']]);
  expect(box.calls('review')[2].since).toContain(`+${FIXED}`);
  expect(box.message()).toContain('Assisted-by: Scripted one');
  expect((await box.lapping(['diff'])).patch).toContain(`-${BUGGY}+${FIXED}`);
});

test('in post-commit mode the edits become a fix commit, once they have been read', async () => {
  const box = await handedOver(committed(fixing()), ['--fixer', 'me']);
  box.write({ 'half.js': FIXED });
  expect((await box.lapping(['resume', '--max-calls', '2'])).commits).toEqual([]);
  expect(await box.lapping(['resume', '--max-calls', '9'])).toMatchObject({ verdict: 'pass', mode: 'post-commit' });
  expect([box.message().split('\n')[0], box.status()]).toEqual(['Fix half.js: bug', '']);
});

test('a finding with no edit stays open, and a later edit for it is measured as well', async () => {
  const script = { review: [{ findings: [finding('bug'), finding('other', { file: 'new.js' })] }] };
  const box = uncommitted(script, { files });
  box.write({ 'new.js': 'new\n' });
  await handedOver(box);
  expect(outcomes(await box.lapping(['resume']))).toEqual({ bug: 'open', other: 'open' });
  box.write({ 'half.js': FIXED });
  expect(outcomes(await box.lapping(['resume']))).toEqual({ bug: 'fixed', other: 'open' });
  box.write({ 'new.js': 'new\n'.repeat(40) });
  expect((await box.lapping(['resume'])).questions).toMatchObject([{ id: 'F2', rules: ['size'] }]);
});

test('a fixed finding that the re-review finds still there is handed over again', async () => {
  const box = await handedOver(
    uncommitted({ review: [{ findings: [finding('bug')] }, { findings: [finding('bug')] }] }),
  );
  box.write({ 'half.js': `${BUGGY}// tried\n` });
  expect(await box.lapping(['resume'])).toMatchObject({
    verdict: 'paused',
    findings: [{ outcome: 'fixed' }, { id: 'F2', outcome: 'open' }],
  });
});

test.each([
  ['refuted', 'pass', 'fixed'],
  ['confirmed', 'paused', 'open'],
])('an edit elsewhere is put to the verifier: %s gives %s', async (verdict, result, outcome) => {
  const second = { answer: { verdicts: [{ id: 'F1', verdict, scope: 'in-scope', reason: 'scripted' }] } };
  const box = uncommitted({ ...fixing(), verify: [{}, second] });
  box.write({ 'caller.js': 'calls\n' });
  await handedOver(box);
  box.write({ 'caller.js': 'guards\n' });
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: result, findings: [{ outcome }] });
});

describe('an edit that outgrows the contract is questioned, even under --yes, and never rolled back', () => {
  async function questioned() {
    const box = await handedOver(uncommitted(fixing(), { files }), [...ME, '--yes']);
    box.write({ 'half.js': FIXED, 'other.js': 'mine\n' });
    expect(await box.lapping(['resume'])).toMatchObject({
      verdict: 'paused',
      questions: [{ id: 'F1', rules: ['outside'], patch: expect.stringContaining('+mine') }],
    });
    return box;
  }

  test('widen keeps it', async () => {
    const box = await questioned();
    expect(await box.lapping(['resume', '--decide', 'F1=widen'])).toMatchObject({
      verdict: 'pass',
      contract: { inScope: ['`other.js`'] },
    });
    expect(box.committedPaths()).toEqual(['half.js', 'other.js']);
  });

  test('widen does not cover what is edited after the question', async () => {
    const box = await questioned();
    box.write({ 'third.js': 'more\n' });
    expect((await box.lapping(['resume', '--decide', 'F1=widen'])).questions[0].text).toContain('third.js');
  });

  test.each(['defer', 'stopgap', 'dismiss:wrong'])(
    'after %s it is still there, and nothing passes until it is gone',
    async (choice) => {
      const box = await questioned();
      expect(await box.lapping(['resume', '--decide', `F1=${choice}`])).toMatchObject({
        verdict: 'paused',
        commits: [],
      });
      expect(box.read('other.js')).toBe('mine\n');
      box.write(files);
      expect((await box.lapping(['resume'])).verdict).toBe('pass');
      expect([box.committedPaths(), box.read('half.js')]).toEqual([['half.js'], FIXED]);
    },
  );
});

test.each([
  ['turns a check red denies pass', 'case "$(cat half.js)" in *"/ 2"*) exit 1;; esac', 'findings'],
  ['leaves a check as red as it was does not', 'exit 1', 'pass'],
])('an edit that %s', async (_, check, verdict) => {
  const box = await handedOver(committed(fixing(), { settings: { checks: [check], fixer: 'me' } }), []);
  box.write({ 'half.js': FIXED });
  const report = await box.lapping(['resume']);
  expect([report.verdict, report.commits.length, box.read('half.js')]).toEqual([
    verdict,
    Number(verdict === 'pass'),
    FIXED,
  ]);
});

test('widening for an edit elsewhere does not make the finding fixed', async () => {
  const box = await handedOver(uncommitted(fixing(), { files }));
  box.write({ 'other.js': 'mine\n' });
  await box.lapping(['resume']);
  expect(await box.lapping(['resume', '--decide', 'F1=widen'])).toMatchObject({
    verdict: 'paused',
    findings: [{ outcome: 'open' }],
  });
});

test('an edit that is deferred and taken out whole leaves a follow-up with its patch', async () => {
  const box = await handedOver(uncommitted(fixing(), { files }));
  box.write({ 'other.js': 'mine\n' });
  await box.lapping(['resume']);
  box.write(files);
  expect(await box.lapping(['resume', '--decide', 'F1=defer'])).toMatchObject({
    verdict: 'pass',
    followUps: [{ patch: expect.stringContaining('+mine') }],
  });
});

test("a check's rewrite is not taken for the user's fix", async () => {
  const formatter = 'sed "s/(n)/n/" half.js > ../formatted; cp ../formatted half.js';
  const box = uncommitted(fixing(), { settings: { checks: [formatter] } });
  expect((await box.lapping(ME)).stopped.kind).toBe('changed');
  await handedOver(box, ['resume']);
});

test('when the stage that raised it fails, another reads the edit before it is committed', async () => {
  const failing = { review: [...fixing().review, { exit: 69 }] };
  const box = uncommitted().agents({ one: {}, two: failing }, { stages: ['one', { agent: 'two', optional: true }] });
  await handedOver(box);
  box.write({ 'half.js': FIXED });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(box.calls('review').at(-1)).toMatchObject({ agent: 'one', since: expect.stringContaining(FIXED) });
});

test('an edit that mends a red check is measured too', async () => {
  const box = await handedOver(uncommitted(fixing(), { files, settings: { checks: ['[ ! -e test/broken ]'] } }));
  box.write({ 'half.js': FIXED, 'test/broken': '' });
  expect((await box.lapping(['resume'])).verdict).toBe('findings');
  box.write({ 'test/broken': null, 'other.js': 'mine\n' });
  expect((await box.lapping(['resume'])).questions).toMatchObject([{ rules: ['outside'] }]);
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).verdict).toBe('pass');
});

test('taking your own fix back out opens its finding again', async () => {
  const box = await handedOver(
    uncommitted(fixing(), { settings: { checks: ['case "$(cat half.js)" in *"/ 2"*) exit 1;; esac'] } }),
  );
  box.write({ 'half.js': FIXED });
  await box.lapping(['resume']);
  box.write({ 'half.js': BUGGY });
  expect(await box.lapping(['resume'])).toMatchObject({
    verdict: 'findings',
    findings: [{ outcome: 'open' }],
    commits: [],
  });
});
