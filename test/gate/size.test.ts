import { expect, test } from 'vitest';
import { sizeOf } from '../../src/diff/size.ts';
import { judgeSize } from '../../src/gate/size.ts';

const size = ([source, tests]) => ({ files: 1, added: source + tests, removed: 0, testLines: tests });

test.each([
  // [source, test] lines of the fix, of earlier fixes and of the change
  [[30, 150], [0, 0], [2, 0], undefined],
  [[31, 0], [0, 0], [2, 0], '31 changed lines, past the size budget of 30'],
  [[11, 0], [20, 0], [2, 0], '31 changed lines, past the size budget of 30'],
  [[100, 0], [0, 0], [100, 0], undefined],
  [[41, 0], [0, 0], [40, 500], '41 changed lines, past the size budget of 40'],
  [[0, 51], [0, 100], [2, 0], '151 changed test lines, past the size budget of 150'],
  [[0, 400], [0, 0], [300, 100], undefined],
  [[0, 5], [90, 0], [2, 0], undefined],
])('a fix of %j after %j, on a change of %j: %s', (fix, earlier, original, words) => {
  const reasons = judgeSize(size(fix), [size(earlier)], size(original)).map(({ reason }) => reason);
  expect(reasons).toEqual(words ? [`takes the run's fixes to ${words}`] : []);
});

test('lines that look like diff headers are counted, and headers and lock files are not', () => {
  const patch =
    'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n--- old\n+++ new\n+\n\\ No newline at end of file\n';
  const files = ['a.js', 'test/a.js', 'yarn.lock'].map((path) => ({ path, patch }));
  expect(sizeOf(files)).toEqual({ files: 2, added: 4, removed: 2, testLines: 3 });
});
