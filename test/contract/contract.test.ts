import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tellsPurpose } from '../../src/contract/from-commits.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { renderContract } from '../../src/contract/render.ts';
import { commandsIn, pathsInItem } from '../../src/contract/terms.ts';

const expected = {
  goal: 'Retry uploads',
  inScope: ['src/upload'],
  nonGoals: ['A new queue'],
  doneWhen: ['`$ npm test`'],
};

test.each([
  '## Goal\nRetry uploads\n## In scope\n- src/upload\n## Non-goals\n- A new queue\n## Done when\n- `$ npm test`\n',
  '# My change\r\n\r\n### GOAL:\r\nRetry uploads\r\n### In Scope\r\n* src/upload\r\n### Out of scope\r\n1. A new\r\n   queue\r\n### Done When\r\n- [ ] `$ npm test`\r\n### Notes\r\n- other',
  '**Goal:** Retry uploads\n\n**In scope**\n- src/upload\n\nNon goals: A new queue\n\nDone when\n---------\n- `$ npm test`',
])('%j is read', (markdown) => {
  expect(parseContract(markdown, 'c.md')).toEqual(expected);
  expect(commandsIn(expected)).toEqual(['npm test']);
});

test('a contract without a Goal is refused', () => {
  expect(() => parseContract('## In scope\n- src', 'c.md')).toThrow('c.md has no Goal');
});

test('whatever a goal says, it is read back as the goal and grants nothing', () => {
  const line = fc.constantFrom(
    'text',
    '## In scope',
    '- **',
    'Done when:',
    '- `$ rm x`',
    '```',
    '> quote',
    '**Non-goals**',
    '---',
    '# Title',
    'Scope',
    '<!--',
    '-->',
  );
  const property = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    const contract = { ...expected, goal: lines.join('\n') };
    expect(parseContract(renderContract(contract), 'c.md')).toEqual(contract);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['src/a.ts', ['src/a.ts']],
  ['`my docs/`', ['my docs/']],
  ['`a.ts`, `b.ts` (the parser)', ['a.ts', 'b.ts']],
  ['src/** — only the retry path', ['src/**']],
  ['src\\win\\a.ts', ['src/win/a.ts']],
  ['Renaming `src/a.ts`', []],
  ['Performance: not now', []],
])('the item %j names the paths %j', (item, paths) => {
  expect(pathsInItem(item)).toEqual(paths);
});

test('a subject tells a purpose only when it says something', () => {
  const subjects = [
    'wip',
    'fix stuff',
    'Update app.js',
    'fixup! Add retries',
    'chore: more changes',
    'Add retries',
    'fix: crash on empty cart',
    'Wiederholungen ergänzt',
  ];
  expect(subjects.filter(tellsPurpose)).toEqual(subjects.slice(5));
});
