import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  BEFORE,
  BUGGY,
  committed,
  FAKE_TOKEN,
  FIXED,
  finding,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

const DRY = '--dry-run';

test('it shows stages, models and calls, calls no model and leaves nothing behind', async () => {
  const box = new Scenario({ 'half.js': BEFORE }).agents({ one: {}, two: {} }, { checks: ['touch checked'] });
  box.write({ 'half.js': BUGGY });
  const before = box.state();
  const plan = await box.lapping([...RUN, DRY]);
  expect(plan).toMatchObject({ exitCode: 0, dryRun: true, calls: { least: 2, most: 12 }, expectedTokens: null });
  expect(plan.verdict).toBeUndefined();
  expect(plan.stages).toMatchObject([
    { name: 'rules', model: null },
    { name: 'one', model: 'one-1', cap: 2, calls: { least: 1, most: 6 }, expectedTokens: null },
    { name: 'two', model: 'two-1' },
  ]);
  const { stdout } = await box.spawn([...RUN, DRY]);
  expect(stdout).toMatch(/one +1 to 6 calls in up to 2 rounds; first review: tokens unknown\n +model one-1/);
  expect([box.calls(), box.state(), readdirSync(box.tmp), (await box.lapping(['log'])).runs]).toEqual([
    [],
    before,
    [],
    [],
  ]);
});

test('the least and the most are what runs really take', async () => {
  const drafts = {
    contract: [{ answer: { goal: 'Halve numbers' } }],
    message: [{ answer: { subject: 'Halve them' } }],
  };
  const review = [{ findings: [finding('bug')] }, { findings: [finding('a comment is missing here')] }];
  const fixes = { ...fixing().fixes, 'a comment is missing here': { write: { 'half.js': `// Half.\n${FIXED}` } } };
  const [clean, worst] = [uncommitted(drafts), uncommitted({ ...drafts, review, fixes })];
  const { calls, contract } = await clean.lapping([DRY]);
  expect(contract).toBeNull();
  expect(calls).toEqual({ least: (await clean.lapping()).calls, most: (await worst.lapping()).calls });
});

test("tokens come from this repository's history, and grow with the diff", async () => {
  const box = uncommitted({ ...fixing(), usage: { inputTokens: 9000, outputTokens: 1000 } });
  await box.lapping(['review', '--goal', 'Something else']);
  const same = await box.lapping([...RUN, DRY]);
  // The earlier run spent as much again on verifying.
  expect(same).toMatchObject({ runsMeasured: 1, expectedTokens: 20_000, stages: [{}, { expectedTokens: 10_000 }] });
  box.write({ 'long.txt': numberedLines(1000) });
  const larger = await box.lapping([...RUN, DRY]);
  expect(larger.stages[1].expectedTokens).toBe(Math.round(10_000 + (larger.diffBytes - same.diffBytes) / 4));
});

test('it knows what is cached, also behind a stage with findings', async () => {
  const box = new Scenario({ 'half.js': BEFORE }).agents({ one: fixing(), two: {} });
  box.write({ 'half.js': BUGGY });
  await box.lapping(['review', ...GOAL]);
  expect(await box.lapping(['review', ...GOAL, DRY])).toMatchObject({
    calls: { least: 0, most: 1 },
    stages: [{}, { cached: true }, { cached: true }],
  });
  expect((await box.lapping(['review', ...GOAL, DRY, '--no-cache'])).calls).toEqual({ least: 2, most: 4 });
});

test('it follows --quick, --panel, --range and the parts of a large change', async () => {
  const box = committed({}, { settings: { maxReviewBytes: 16_384 } });
  const least = async (...flags) => (await box.lapping(['review', ...GOAL, DRY, ...flags])).calls.least;
  const taken = async (...flags) => (await box.lapping(['review', ...GOAL, ...flags])).calls;
  box.commit({ 'long.txt': numberedLines(4000) }, 'Add a long list');
  for (const flags of [['--quick'], ['--panel'], ['--range', 'HEAD~1..HEAD']])
    expect(await least(...flags)).toBe(await taken(...flags));
  expect((await box.lapping(['log'])).runs).toHaveLength(3);
});

test('it says when a run would call nothing, and fails as the run would', async () => {
  const box = uncommitted();
  box.write({ 'key.js': `export const token = '${FAKE_TOKEN}';\n` });
  const stopped = await box.lapping([...RUN, DRY]);
  expect([stopped.calls.most, stopped.notes.at(-1)]).toEqual([0, expect.stringContaining('likely secret')]);
  box.write({ 'key.js': null, 'half.js': BEFORE });
  expect((await box.lapping([DRY, '--base', 'HEAD'])).notes).toEqual(['There is no change to review.']);
  expect(await box.lapping([DRY, '--base', 'nowhere'])).toMatchObject({ verdict: 'error', exitCode: 2 });
  expect((await box.spawn([DRY, '--format', 'sarif'])).exitCode).toBe(2);
});

test('it counts no call for a stage that would not be called', async () => {
  const spent = { windows: [{ usedPercent: 100, minutes: 300 }] };
  const box = new Scenario({ 'half.js': BEFORE }).agents(
    { one: { usage: spent }, two: {} },
    { stages: [{ agent: 'one', optional: true }, 'two'] },
  );
  box.write({ 'half.js': BUGGY });
  await box.lapping(['review', '--goal', 'Something else']);
  for (const flags of [[], ['--quick', '--stages', 'two,codex'], ['--panel']]) {
    const args = ['review', ...GOAL, '--no-cache', ...flags];
    expect((await box.lapping([...args, DRY])).calls.least).toBe((await box.lapping(args)).calls);
  }
  expect((await box.lapping([...RUN, DRY, '--stages', 'two,codex'])).stages[1].skipped).toContain(
    'would be incomplete',
  );
});

test('it seats a panel although the contract has yet to be drafted', async () => {
  const box = uncommitted({ contract: [{ answer: { goal: 'Halve numbers' } }] });
  expect((await box.lapping(['review', '--panel', DRY])).calls.least).toBe(
    (await box.lapping(['review', '--panel'])).calls,
  );
});

test('tokens are unknown, not none, when only the first reviews are cached', async () => {
  const box = uncommitted({ ...fixing(), usage: { inputTokens: 9000, outputTokens: 1000 } });
  await box.lapping(['review', ...GOAL]);
  expect((await box.lapping([...RUN, DRY])).expectedTokens).toBeNull();
  rmSync(box.path('.git/lapping/runs'), { recursive: true });
  await box.lapping(['review', ...GOAL]);
  expect((await box.lapping(['stats'])).reviewers[1]).toMatchObject({
    confirmed: 1,
    cacheHits: 1,
    tokensPerConfirmed: null,
  });
});
