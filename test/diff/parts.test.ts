import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedLines, splitPatch } from '../../src/diff/hunks.ts';
import { splitIntoParts } from '../../src/diff/parts.ts';

const line = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.constantFrom('a', 'b', '', '@@ -1 +1 @@', 'diff --git a/x b/x', '+é', 'c\r', 'x\rdiff --git y'),
  },
  fc
    .tuple(fc.constantFrom('x', '€', '😀', 'a😀'), fc.integer({ min: 1, max: 900 }))
    .map(([text, times]) => text.repeat(times)),
);
const text = fc
  .tuple(fc.array(line, { maxLength: 60, size: 'max' }), fc.constantFrom('', '\n'))
  .map(([lines, end]) => lines.join('\n') + end);

function patchOf(path, before, after) {
  const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after);
  return `diff --git a/${path} b/${path}\n${patch.slice(patch.indexOf('--- '))}`;
}

/** Each changed line by its file, side and number. The cuts of a long line have one number, and are joined again. */
function linesIn(diff) {
  const lines = {};
  for (const section of splitPatch(Buffer.from(diff))) {
    for (const { kind, number, text } of changedLines(section)) {
      const key = `${section.split('\n', 1)} ${kind} ${number}`;
      lines[key] = (lines[key] ?? '') + text;
    }
  }
  return lines;
}

test('every part fits, names its files, and together they hold each changed line at its true number', () => {
  const changes = fc.array(fc.tuple(text, text), { minLength: 1, maxLength: 4 });
  const property = fc.property(changes, fc.integer({ min: 600, max: 5000 }), (versions, limit) => {
    const files = versions.map(([before, after], index) => ({
      path: `f${index}`,
      patch: patchOf(`f${index}`, before, after),
    }));
    const parts = splitIntoParts(files, limit);
    for (const { diff, files: named } of parts) {
      expect(Buffer.byteLength(diff)).toBeLessThanOrEqual(limit);
      expect(diff.isWellFormed()).toBe(true);
      expect(named).toEqual([...new Set(`\n${diff}`.match(/(?<=\ndiff --git a\/)f\d/g))]);
    }
    expect(linesIn(parts.map(({ diff }) => diff).join(''))).toEqual(linesIn(files.map(({ patch }) => patch).join('')));
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});

test('a file that fits a part is not cut', () => {
  const files = ['one', 'two', 'three'].map((path) => ({ path, patch: patchOf(path, '', 'line\n'.repeat(60)) }));
  expect(splitIntoParts(files, 1000)).toEqual([
    { files: ['one', 'two'], diff: files[0].patch + files[1].patch },
    { files: ['three'], diff: files[2].patch },
  ]);
});
