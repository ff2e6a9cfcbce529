import { describe, expect, test } from 'vitest';
import { FileLines } from '../../src/triage/file-lines.ts';
import { locate, relocateAll } from '../../src/triage/locate.ts';
import { mergeRound } from '../../src/triage/merge.ts';
import { numberedLines } from '../support/scenario.ts';

const credit = { stage: 'one', label: 'One' };
const TEXT = numberedLines(60);
const LEAK = 'The file handle is never closed when parsing throws, so it leaks';
const REWORDED = 'Leaks the file handle if the parser throws an error';

const claim = (text, details = {}, file = TEXT) =>
  locate({ file: 'a.js', line: 10, severity: 'major', category: 'bug', claim: text, ...details }, new FileLines(file));
const known = (text, status = 'rejected', details = {}, file = TEXT) => ({
  ...claim(text, details, file),
  id: 'F1',
  credits: [credit],
  standing: { status, reason: '' },
});

function newLines(claims, standing, { file = TEXT, fixed = [] } = {}) {
  const current = relocateAll(standing, new Map([['a.js', new FileLines(file)]]));
  const { findings } = mergeRound(claims, { count: 1, standing: current, recalled: [], fixed }, credit);
  return findings.map(({ line }) => line);
}

test("a round's twins are merged at the higher severity; other bugs on the line, and the same bug elsewhere, are not", () => {
  const claims = [
    claim('The user may be null', { severity: 'minor' }),
    claim('user may be null'),
    claim('The order may be null', { severity: 'minor' }),
    claim('The user may be null', { line: 11, severity: 'minor' }),
  ];
  const { findings } = mergeRound(claims, { count: 0, standing: [], recalled: [], fixed: [] }, credit);
  expect(findings.map(({ id, severity }) => `${id} ${severity}`)).toEqual(['F1 major', 'F2 minor', 'F3 minor']);
});

test.each([
  ['reworded', claim(REWORDED), TEXT, false],
  ['placed two lines off', claim(REWORDED, { line: 12 }), TEXT, false],
  ['moved down with its code', claim(REWORDED, { line: 50 }), `${'new\n'.repeat(40)}${TEXT}`, false],
  ['indented anew, beside an edit', claim(LEAK), numberedLines(60, { 9: 'edited', 10: '    line 10\r' }), false],
  ['about a line that has changed', claim(LEAK), numberedLines(60, { 10: 'edited' }), true],
  ['about other code far away', claim(LEAK, { line: 40 }), TEXT, true],
  ['about another file', claim(LEAK, { file: 'b.js' }), TEXT, true],
  ['another bug on that line', claim('The file is parsed as Latin-1, which garbles names'), TEXT, true],
])('a settled finding that comes back %s', (_, raised, file, isNew) => {
  expect(newLines([raised], [known(LEAK)], { file })).toHaveLength(isNew ? 1 : 0);
});

test('a change anywhere in its range, or around a bare brace, unsettles a finding', () => {
  const ranged = known(LEAK, 'rejected', { endLine: 14 });
  expect(newLines([claim(LEAK)], [ranged], { file: numberedLines(60, { 13: 'edited' }) })).toEqual([10]);
  const brace = known(LEAK, 'rejected', {}, numberedLines(60, { 10: '}' }));
  expect(newLines([claim(LEAK)], [brace], { file: numberedLines(60, { 9: 'edited', 10: '}' }) })).toEqual([10]);
});

test('a settled finding follows its own copy of a repeated line', () => {
  const file = numberedLines(60, { 10: 'close()', 30: 'close()' });
  const moved = `${'new\n'.repeat(20)}${file}`;
  const claims = [claim(LEAK, { line: 30 }, moved), claim(LEAK, { line: 50 }, moved)];
  expect(newLines(claims, [known(LEAK, 'rejected', { line: 30 }, file)], { file: moved })).toEqual([30]);
});

test('a settled finding answers for one claim only, and not for a fixed one that is back', () => {
  expect(newLines([claim(LEAK, { line: 12 }), claim(LEAK)], [known(LEAK)])).toEqual([12]);
  const fixed = [known(REWORDED, 'fixed', { line: 12 })];
  expect(newLines([claim(REWORDED, { line: 12 })], [known(LEAK)], { fixed })).toEqual([12]);
});

test('a settled nit hides a grave claim only when the words are the same', () => {
  const nit = known(LEAK, 'rejected', { severity: 'nit' });
  expect([newLines([claim(REWORDED)], [nit]), newLines([claim(LEAK)], [nit])]).toEqual([[10], []]);
});

describe('in a function', () => {
  const NULL = 'user may be null here';
  const code = (...body) => `function name(user) {\n${body.map((line) => `  ${line}\n`).join('')}}\n`;
  const [guard, use] = ['if (!user) return "";', 'return user.name;'];
  const original = code(guard, 'log(1);', use);
  const isNew = (file, line, status) =>
    newLines([claim(NULL, { line }, file)], [known(NULL, status, { line: 4 }, original)], { file }).length === 1;

  test.each([
    ['another line of it is edited', code(guard, 'log(2);', use), 4, false],
    [
      'it gets a parameter and a guard more',
      code('if (more) {', '  go();', '}', guard, use).replace('(user)', '(user, more)'),
      6,
      false,
    ],
    ['the guard above it is gone', code('log(1);', use), 3, true],
    ['the line now stands in another function', original.replace('name(', 'greet('), 4, true],
    ['the same words are said of the next function', `${original}${code(use).replace('name(', 'greet(')}`, 7, true],
  ])('a refuted finding is new again, or not, when %s', (_, file, line, expected) => {
    expect(isNew(file, line, 'rejected')).toBe(expected);
  });

  test('a deferred one does not rest on the guard', () => {
    expect(isNew(code('log(1);', use), 3, 'deferred')).toBe(false);
  });
});
