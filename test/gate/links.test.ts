import { expect, test } from 'vitest';
import { resolveLink } from '../../src/gate/links.ts';

const entries = new Map([
  ['src/a.js', { mode: '100644' }],
  ['src/out', { mode: '120000' }],
  ['test/link', { mode: '120000' }],
]);

test.each([
  ['../src/a.js', 'src/a.js'],
  ['./../src/', 'src'],
  ['/etc', undefined],
  ['../../repo/src/a.js', undefined],
  ['..', undefined],
  ['../.git/config', undefined],
  ['../src/missing.js', undefined],
  ['../src/out', undefined],
  ['../src/out/../a.js', undefined],
])('a link to %s counts on %s', (target, path) => {
  expect(resolveLink('test/link', target, entries)).toBe(path);
});
