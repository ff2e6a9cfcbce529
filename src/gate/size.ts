import type { Breach } from '../model/breach.ts';
import { addSizes, linesOf, type Size } from '../model/size.ts';

const LEAST_SOURCE_LINES = 30;
// A regression test is often several times as long as the fix that it guards.
const LEAST_TEST_LINES = 150;

function sourceLinesOf(size: Size): number {
  return linesOf(size) - size.testLines;
}

/** Whether a fix takes the run's fixes past the size of the user's own change. Tests have a budget of their own. */
export function judgeSize(fix: Size, earlier: readonly Size[], original: Size): Breach[] {
  const total = addSizes([fix, ...earlier]);
  const budgets: [string, (size: Size) => number, number][] = [
    ['lines', sourceLinesOf, Math.max(LEAST_SOURCE_LINES, sourceLinesOf(original))],
    ['test lines', ({ testLines }) => testLines, Math.max(LEAST_TEST_LINES, linesOf(original))],
  ];
  return budgets
    .filter(([, measure, budget]) => measure(fix) > 0 && measure(total) > budget)
    .map(([unit, measure, budget]) => ({
      rule: 'size',
      path: '',
      reason: `takes the run's fixes to ${measure(total)} changed ${unit}, past the size budget of ${budget}`,
    }));
}
