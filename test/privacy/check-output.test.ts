import { expect, test } from 'vitest';
import { fixing, RUN, uncommitted } from '../support/scenario.ts';

test.each([
  ['customers/list.csv', false],
  ['half.js', true],
])('the output of a failed check that names %s reaches the fixer: %s', async (named, isPassedOn) => {
  const check = `case $(cat half.js) in *'/ 2'*) echo ${named}:1: $(cat customers/list.csv); exit 1; esac`;
  const box = uncommitted(fixing(), {
    files: { 'customers/list.csv': 'QUOTED\n' },
    settings: { checks: [check], private: ['customers/**'] },
  });
  const report = await box.lapping(RUN);
  expect(box.calls('fix')).toHaveLength(2);
  expect(JSON.stringify(box.calls()).includes('QUOTED')).toBe(isPassedOn);
  expect(report.findings[0].failedCheck.output).toContain('QUOTED');
});
