import { expect, test } from 'vitest';
import { BAD, BLOCKED, building, decide, GOOD, GREETING, HALVE, PLAN, planning, TWO_STEPS } from '../build/support.ts';
import { killAt } from '../support/kill.ts';
import { BIN } from '../support/sandbox.ts';
import { coverage, hasNotes, receiptsOn } from './support.ts';

test("a requirement's commit has a receipt that names its builder and its reviewer", async () => {
  const box = building();
  await box.lapping(HALVE);
  expect(receiptsOn(box)).toMatchObject([
    {
      preset: 'build',
      reviewers: [{ name: 'judge', model: 'judge-1', status: 'approved' }],
      helpers: [{ role: 'build', name: 'maker', model: 'maker-1' }],
    },
  ]);
  expect(await coverage(box, 'HEAD~1..HEAD')).toEqual([0, 'exact']);
});

test('work that was accepted against its verdict does not read as approved', async () => {
  const box = building({ build: [BAD] }, { grade: [BLOCKED] });
  await box.lapping([...HALVE, '--rounds', '1']);
  await decide(box, 'Q1=accept');
  const { commits } = await box.lapping(['verify', 'HEAD~1..HEAD']);
  expect(commits).toMatchObject([{ covered: true, reason: expect.stringContaining('accepted without its approval') }]);
});

test('each step of a plan is covered as a whole, with the plan and its record, and a failed round never alone', async () => {
  const box = building({ build: [BAD, GOOD, GREETING] }, { grade: [BLOCKED] });
  const start = box.head();
  box.write({ 'PLAN.md': TWO_STEPS });
  const { commits } = await box.lapping(PLAN);
  expect(await coverage(box, `${start}..HEAD`)).toEqual([0, ...Array(6).fill('exact')]);
  expect(commits.map((id) => receiptsOn(box, id)[0].range.later)).toEqual([3, 2, 1, 0, 1, 0]);
  expect(receiptsOn(box)[0]).toMatchObject({
    contract: { terms: { goal: 'Add a greeting' } },
    skipped: [{ reason: 'plan', count: 2 }],
  });
  expect(await coverage(box, `${commits[0]}..${commits[1]}`)).toEqual([10, 'later-commits']);
});

test('what the owner commits after a verdict is not covered', async () => {
  const box = planning(undefined, {}, { plan: '1. Halve numbers\n' });
  const start = box.head();
  await killAt(box, 'landed #2', PLAN);
  box.write({ 'mine.txt': 'mine\n' });
  box.git('add', 'mine.txt');
  box.git('commit', '--quiet', '--message', 'Mine');
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(await coverage(box, `${start}..HEAD`)).toEqual([10, 'exact', 'unreviewed-paths', 'exact']);
});

test('a plan that does not pass covers nothing', async () => {
  const box = planning(undefined, { grade: [{}, BLOCKED] });
  expect((await box.lapping([...PLAN, '--rounds', '1'])).verdict).toBe('paused');
  expect((await decide(box, 'Q1=abandon')).verdict).toBe('findings');
  expect(hasNotes(box)).toBe(false);
});

test('a step that is pushed has its receipts in time for the pre-push hook, and keeps them', async () => {
  const plan = '- [ ] Halve the refund\n- [ ] Add a greeting\n';
  const box = planning(undefined, { grade: [{}, BLOCKED] }, { plan, settings: { build: { push: true } } });
  box.addRemote();
  box.hook('pre-push', `exec node "${BIN}" verify --pre-push "$@"`);
  const report = await box.lapping([...PLAN, '--rounds', '1']);
  expect([report.verdict, report.build.steps[0].branch.pushedTo]).toEqual(['paused', 'origin']);
  expect(await coverage(box, 'main..HEAD')).toEqual([10, 'exact', 'exact', 'no-receipt']);
});
