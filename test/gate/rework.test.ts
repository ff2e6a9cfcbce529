import { expect, test } from 'vitest';
import { judgeRework } from '../../src/gate/rework.ts';

/** Each version is a string of one-letter lines; the step between two is one round's fix. */
function rulesBroken(versions, rounds = versions.map((_, index) => index)) {
  const texts = versions.map((version) => [...version].map((letter) => `${letter}\n`).join(''));
  const revisions = texts
    .slice(1)
    .map((after, index) => ({ ids: [`F${index + 1}`], round: rounds[index], before: texts[index], after }));
  return judgeRework('a.js', revisions.slice(0, -1), revisions.at(-1)).map(({ rule }) => rule);
}

test.each([
  ['a second try at a line', 'abc aXc aYc', []],
  ['a third', 'abc aXc aYc aZc', ['rework']],
  ['a third, after the line has moved', 'abcd abcX 12abcY 12abcZ', ['rework']],
  ['a third inside a block that was written and then edited', 'ab aWXYb aWQYb aWRYb', ['rework']],
  ['three neighbouring lines', 'abc Xbc XYc XYZ', []],
  ['three additions in a row', 'a aX aXY aXYZ', []],
  ['putting a line back', 'abc aXc abc', ['undo']],
  ['putting it back among other edits', 'abcde aXcde aXcdY 1abcdY', ['undo']],
  ['putting back the line from two fixes ago', 'abcde aXcde aYcde abcdZ', ['rework']],
  ['removing an added guard', 'abc aGbc abcX', ['undo']],
  ['replacing an added guard', 'abc aGbc aHbc', []],
  ['moving an added guard', 'abcd aGbcd abcGd', []],
  ['restoring a deleted line', 'abc ac abcX', ['undo']],
  ['adding the deleted line somewhere else', 'abcde acde acdeb', []],
  ['swapping two lines back', 'abc bac abc', ['undo']],
  ['deleting a file that a fix made', ' ab ', ['undo']],
])('%s', (_, versions, rules) => {
  expect(rulesBroken(versions.split(' '))).toEqual(rules);
});

test('the fixes of one round are one visit, as they would have been in one batch', () => {
  expect(rulesBroken(['abc', 'aXc', 'aYc', 'aZc'], [1, 1, 2])).toEqual([]);
  expect(rulesBroken(['abc', 'aXc', 'aYc', 'aZc'], [1, 2, 2])).toEqual([]);
});
