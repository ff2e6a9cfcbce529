import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeNeighbours } from '../../src/diff/line-edits.ts';

test('edits to different lines always merge, however near, and edits to one line never do', () => {
  const editors = fc.array(fc.constantFrom('none', 'ours', 'theirs', 'none', 'ours', 'theirs', 'both'), {
    maxLength: 8,
  });
  const property = fc.property(editors, (lines) => {
    const version = (...sides) =>
      lines
        .map((editor, index) => `${sides.find((side) => [side, 'both'].includes(editor)) ?? 'base'} ${index}\n`)
        .join('');
    expect(mergeNeighbours(version(), version('ours'), version('theirs'))).toBe(
      lines.includes('both') ? undefined : version('ours', 'theirs'),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test.each([
  ['two additions at the end', 'a\n', 'a\nb\n', 'a\nc\n', 'a\nb\nc\n'],
  ['the same edit on both sides', 'a\nb\n', 'x\nb\n', 'x\nb\nc\n', 'x\nb\nc\n'],
  ['an addition after a last line without a line end', 'a\n', 'a\nb', 'a\nc\n', undefined],
])('%s', (_, base, ours, theirs, merged) => {
  expect(mergeNeighbours(base, ours, theirs)).toBe(merged);
});
