import { expect, test } from 'vitest';
import { BUGGY, finding, GOAL, uncommitted } from '../support/scenario.ts';

const REVIEW = ['review', ...GOAL];

test('a finding that comes back is marked, in other words and after its line has moved; a new one is not', async () => {
  const box = uncommitted({
    review: [
      { findings: [finding('half divides by three instead of two')] },
      { findings: [finding('The function half divides by three instead of by two', { line: 3 })] },
      {
        findings: [
          finding('half divides by three instead of two', { line: 3 }),
          finding('A string argument is not rejected', { line: 3 }),
        ],
      },
    ],
  });
  box.write({ 'notes.js': '// TODO: more\n' });
  const first = await box.lapping(REVIEW);
  expect(first.findings.map(({ recurring }) => recurring)).toEqual([undefined, undefined]);

  box.write({ 'half.js': `// Halves.\n\n${BUGGY}`, 'notes.js': '\n// TODO: more\n// TODO: more\n' });
  const second = await box.lapping(REVIEW);
  const once = { runs: 1, since: first.run };
  expect(second.findings.map(({ recurring }) => recurring)).toEqual([once, once, undefined]);
  expect(second.findings.slice(0, 2).map(({ fingerprint }) => fingerprint)).toEqual(
    first.findings.map(({ fingerprint }) => fingerprint),
  );

  const third = await box.lapping([...REVIEW, '--no-cache']);
  expect(third.findings.map(({ recurring }) => recurring?.runs)).toEqual([2, undefined, 2, 1]);
  expect((await box.spawn(['show'])).stdout).toContain('[recurring]');
  expect((await box.lapping(['show', second.run])).findings).toEqual(second.findings);
});
