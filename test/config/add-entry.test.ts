import { expect, test } from 'vitest';
import { addEntry } from '../../src/config/add-entry.ts';

const add = (name, text, path) => addEntry({ name, path: name, text }, path, { x: 1 });
const KEY = ['a', 'b', 'c'];

test.each([
  ['', KEY, 'a:\n  b:\n    c:\n      x: 1\n'],
  ['# Only a comment', KEY, '# Only a comment\n\na:\n  b:\n    c:\n      x: 1\n'],
  ['---\nz:   "kept"   # too\n', KEY, '---\nz:   "kept"   # too\n\na:\n  b:\n    c:\n      x: 1\n'],
  ['a: # empty\nz: 1\n', KEY, 'a: # empty\n  b:\n    c:\n      x: 1\nz: 1\n'],
  [
    'a:\n    y: |\n        text\n\n# About z\nz: 1\n',
    KEY,
    'a:\n    y: |\n        text\n    b:\n        c:\n            x: 1\n\n# About z\nz: 1\n',
  ],
  ['a:\r\n  b:\r\n    y: 2 # last', KEY, 'a:\r\n  b:\r\n    y: 2 # last\r\n    c:\r\n      x: 1\r\n'],
  ['a:\n-   y: 2\nz: 1\n', ['a', 1], 'a:\n-   y: 2\n- x: 1\nz: 1\n'],
  ['a:\n  - y: [2]\n\n# End\n', ['a', 1], 'a:\n  - y: [2]\n  - x: 1\n\n# End\n'],
  ['a: [] # none yet\n', ['a', 0], 'a: # none yet\n  - x: 1\n'],
])('YAML %j gains only the new lines', (text, path, expected) => {
  expect(add('a.yml', text, path)).toBe(expected);
});

test('TOML and JSON keep their comments', () => {
  expect(add('a.toml', '# Ours\n[a.y]\nz = 1', KEY)).toBe('# Ours\n[a.y]\nz = 1\n\n[a.b.c]\nx = 1\n');
  expect(add('a.jsonc', '{ "a": { /* ours */ "b": {} } }', KEY)).toBe('{ "a": { /* ours */ "b": {"c": { "x": 1 }} } }');
});

test('a key that would hide a merged one is refused', () => {
  expect(() => add('a.yml', 'base: &base\n  b: { y: 2 }\na:\n  <<: *base\n', KEY)).toThrow('changing something else');
});
