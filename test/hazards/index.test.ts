import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

/** Each table row below a header, as [file, title]. */
const named = read('README.md')
  .split('\n')
  .filter((line) => line.startsWith('|'))
  .map((line) => line.split('|').map((cell) => cell.trim()))
  .filter(([, , file]) => !/^(file|-+)$/.test(file))
  .map(([, , file, title]) => [file, title]);

function hasTest(file, title) {
  const source = read(file.endsWith('.ts') ? `../${file}` : `../${file}.test.ts`);
  // The first argument of a call, so that a comment or an assertion with the same words does not count.
  const titles = [...source.matchAll(/(?:\btest|\))\(\s*(['"])(.+?)\1,\s/g)].map(([, , text]) => text);
  const start = title.replace(/ …$/, '');
  return titles.filter((each) => (start === title ? each === title : each.startsWith(start))).length === 1;
}

test('each title in README.md is that of one test in its file', () => {
  expect(named.length).toBeGreaterThan(100);
  expect(named.filter(([file, title]) => !hasTest(file, title))).toEqual([]);
});
