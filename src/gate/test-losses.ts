import { isScript, type TestCase } from '../syntax/tests/cases.ts';
import { ALWAYS } from '../syntax/tests/outline.ts';
import { pairTests } from './pair-tests.ts';

export interface Loss {
  test: TestCase;
  /** Undefined when the test is gone. */
  successor: TestCase | undefined;
  /** How many assertions fewer it has. */
  removed: number;
}

/** The tests that are gone or assert less. Assertions that turn up in another test have only moved. */
export function findLosses(before: readonly TestCase[], after: readonly TestCase[]): Loss[] {
  // A test that moves out of the runner's sight is as good as deleted.
  const successors = new Map(
    [...pairTests(before, after)].filter(([test, twin]) => twin.isCollected || !test.isCollected),
  );
  const predecessors = new Map([...successors].map(([test, successor]) => [successor, test]));
  // What is left of a file whose last test is gone reads as a script, but nothing runs it.
  const hadTests = new Set(before.flatMap((test) => (isScript(test) ? [] : test.path)));
  const running = after.filter((test) => !test.skips.includes(ALWAYS) && !(isScript(test) && hadTests.has(test.path)));
  const gainedBy = (tests: readonly TestCase[]): Map<string, number> =>
    tally(tests.flatMap((test) => gainsOf(test, predecessors.get(test)?.assertions ?? [])));
  const inSight = gainedBy(running.filter(({ isCollected }) => isCollected));
  const outOfSight = gainedBy(running.filter(({ isCollected }) => !isCollected));
  return before.flatMap((test) => {
    const successor = successors.get(test);
    // A test that never ran protects nothing, and one that is newly skipped is reported as that.
    if (test.skips.includes(ALWAYS) || successor?.skips.includes(ALWAYS)) return [];
    // A script may be divided into named tests.
    const heirs = successor ? [successor] : isScript(test) ? running.filter(({ path }) => path === test.path) : [];
    const shortfall = heirs.reduce((left, { assertions }) => left - assertions.length, test.assertions.length);
    if (heirs.length > 0 && shortfall <= 0) return [];
    const missing = without(test.assertions, tally(successor?.assertions));
    // A script's calls are not followed, so what it hands to a helper file turns up out of sight.
    const mayLeaveSight = !test.isCollected || (isScript(test) && successor !== undefined);
    const moved = missing.length - without(mayLeaveSight ? without(missing, outOfSight) : missing, inSight).length;
    const removed = shortfall - moved;
    return removed > 0 || (!successor && moved === 0) ? { test, successor, removed } : [];
  });
}

/** A test that has no more assertions than it had has only changed them, and took none from another. */
function gainsOf({ assertions }: TestCase, earlier: readonly string[]): string[] {
  return assertions.length > earlier.length ? without(assertions, tally(earlier)) : [];
}

function tally(items: readonly string[] = []): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** The items that `stock` cannot supply. What it does supply is taken out of it. */
function without(items: readonly string[], stock: Map<string, number>): string[] {
  return items.filter((item) => {
    const left = stock.get(item) ?? 0;
    if (left > 0) stock.set(item, left - 1);
    return left === 0;
  });
}
