import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { editJsonc } from '../../src/config/edit-jsonc.ts';

test.each([
  ['a comment stays on its line', '{\n\t"a": [1,2] // why\n}', ['b'], 2, '{\n\t"a": [1,2], // why\n\t"b": 2\n}'],
  ['a trailing comma is kept up', '{\n  "a": 1,\n}', ['b'], 2, '{\n  "a": 1,\n  "b": 2,\n}'],
  ['one line stays one line', '{"a": 1}', ['b', 'c'], ['x'], '{"a": 1, "b": {"c": ["x"]}}'],
  ['a file of comments gains an object', '// soon', ['a'], 1, '// soon\n{\n  "a": 1\n}\n'],
  ['of twin keys the last is set', '{"a": 1, "a": 2}', ['a'], 3, '{"a": 1, "a": 3}'],
  ['a removed key takes its line', '{\n  "a": 1, // one\n  "b": 2\n}', ['b'], undefined, '{\n  "a": 1 // one\n}'],
  ['a list is edited by item', '{"a": [1, /* two */ 2, 3]}', ['a'], [2, 3, 1], '{"a": [/* two */ 2, 3, 1]}'],
])('%s', (_, text, path, value, expected) => {
  expect(editJsonc(text, { path, value })).toBe(expected);
});

test('whatever the layout, only the named key changes, and an addition loses no comment', () => {
  const tokens = '{ "a" : [ 1 , { "x" : 2 } , 3 ] , "b" : { "c" : 1 , } , "d" : [ ] }'.split(' ');
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* note, */ ', ' // note ]\n', '/* note\n*/');
  const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
  const path = fc.constantFrom(['a'], ['b'], ['d'], ['e'], ['b', 'c'], ['b', 'e']);
  const value = fc.oneof(fc.constantFrom(undefined, 'text'), fc.array(fc.constantFrom(1, 3, { x: 2 }, 'y'.repeat(90))));
  fc.assert(
    fc.property(gaps, path, value, (gaps, path, value) => {
      const text = tokens.map((token, index) => gaps[index] + token).join('');
      const edited = editJsonc(text, { path, value, comment: 'new' });
      const [expected, errors] = [parse(text), []];
      (path.length > 1 ? expected.b : expected)[path.at(-1)] = value;
      expect([parse(edited, errors, { allowTrailingComma: true }), errors]).toEqual([expected, []]);
      const dropsNothing =
        value !== undefined && (path.length > 1 || path[0] === 'e' || (path[0] === 'd' && Array.isArray(value)));
      if (dropsNothing) expect(edited.split('note').length).toBe(text.split('note').length);
    }),
    { numRuns: 2000 },
  );
});
