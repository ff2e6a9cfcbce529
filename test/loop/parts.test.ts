import { expect, test } from 'vitest';
import { changedLines, splitPatch } from '../../src/diff/hunks.ts';
import { outcomes, statuses } from '../support/sandbox.ts';
import { FIXED, finding, GOAL, numberedLines, RUN, uncommitted } from '../support/scenario.ts';

const LIMIT = 16_384;

/** Three parts: `a.txt` alone is too large for one. */
function large(script) {
  const box = uncommitted(script, { settings: { maxReviewBytes: LIMIT } });
  box.write({ 'a.txt': numberedLines(2000), 'b.txt': numberedLines(1400) });
  return box;
}

const partsAsked = (box) => box.calls('review').map(({ part }) => part?.number);

test('a change too large for one call is reviewed in parts that each fit, and that hold every line once', async () => {
  const box = large({
    review: [{ findings: [finding('early', { file: 'a.txt' })] }, {}, { findings: [finding('late')] }],
  });
  const report = await box.lapping(['review', ...GOAL]);
  expect(report).toMatchObject({ verdict: 'findings', calls: 4, truncated: false, summary: { filesReviewed: 3 } });
  expect(report.stages[1].rounds).toMatchObject([{ status: 'findings', parts: 3 }]);
  expect(outcomes(report)).toEqual({ early: 'open', late: 'open' });

  const calls = box.calls('review');
  expect(calls.map(({ files }) => files)).toEqual([['a.txt'], ['a.txt'], ['b.txt', 'half.js']]);
  expect(Math.max(...calls.map(({ diff }) => Buffer.byteLength(diff)))).toBeLessThanOrEqual(LIMIT);
  expect(calls[1].prompt).toContain('part 2 of 3');
  const ofA = calls.slice(0, 2).flatMap(({ diff }) => splitPatch(Buffer.from(diff)).flatMap(changedLines));
  expect(ofA.map(({ number, text }) => `${number} ${text}`)).toEqual(
    Array.from({ length: 2000 }, (_, index) => `${index + 1} line ${index + 1}`),
  );
});

test.each([
  ['fails', [{ text: '?' }, { text: '?' }], 'incomplete', [1, 2, 2, 2, 3]],
  ['meets a usage limit', [{ exit: 75 }], 'paused', [1, 2, 2, 3]],
])('when one part %s the review is not clean, and resume goes on from that part', async (_, turns, verdict, asked) => {
  const box = large({
    review: [{ findings: [finding('slight')] }, ...turns],
    verdicts: { slight: { severity: 'nit' } },
  });
  const report = await box.lapping(['review', ...GOAL]);
  expect(report.verdict).toBe(verdict);
  expect(report.stages[1].reason).toContain('part 2 of 3');

  expect(await box.lapping(['resume'])).toMatchObject({
    verdict: 'pass',
    findings: [{ claim: 'slight', outcome: 'open' }],
  });
  expect(partsAsked(box)).toEqual(asked);
});

test('finish reviews in parts too, and reads a small fix again in one call', async () => {
  const box = large({
    review: [{}, {}, { findings: [finding('bug')] }],
    fixes: { bug: { write: { 'half.js': FIXED } } },
  });
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed', reReviewed: true }] });
  expect(statuses(report, 'one')).toEqual(['findings', 'clean']);
  expect(partsAsked(box)).toEqual([1, 2, 3, undefined]);
  expect(box.calls('review')[3].since).toContain('n / 2');
});

test('each finder of a panel reads every part', async () => {
  const box = large({});
  expect(await box.lapping(['review', '--panel', ...GOAL])).toMatchObject({ verdict: 'pass', calls: 12 });
  expect(new Set(box.calls().map(({ lens, part }) => `${lens} ${part.number}`)).size).toBe(12);
});
