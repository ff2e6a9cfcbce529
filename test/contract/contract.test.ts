import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksIn } from '../../src/contract/done-when.ts';
import { tellsPurpose } from '../../src/contract/from-commits.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { renderContract } from '../../src/contract/render.ts';
import { pathsIn, pathsInItem, withoutPowers } from '../../src/contract/terms.ts';
import { describeUnmatchedPaths } from '../../src/contract/unmatched.ts';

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
  '# Scope\nA contract\n## 1. 🎯 Goal (why)\nRetry uploads\n## 2. **In-Scope**\n• src/upload\n##Non‑goals / out of scope\n1) A new queue\n## Done when…\n+ `$ npm test`',
  '- **Goal:** Retry uploads\n- **In scope:**\n  - src/upload\n- **Non-goals**: A new queue\n- **Done when:** `$ npm test`',
  '**Goal**\nRetry uploads\n**In scope**\n- src/upload\n**Notes**\n- other/a.ts\n**Non-goals**\n- A new queue\n**Done when**\n- `$ npm test`',
  '## Goal\nRetry uploads\n## In scope\n**Backend**\n- src/upload\n## Non-goals\n### Later\n- A new queue\n## Done when\n- `$ npm test`',
  '**Goal:** Retry uploads\n## Scope\n- **In scope**\n  - src/upload\n- Out of scope:\n  - A new queue\n- **Done when:** `$ npm test`',
  'Goal: Retry uploads\nIn scope:\n  src/upload\nDo not touch:\n- A new queue\nDone when:\n- `$ npm test`',
  '## Goal\nRetry uploads\n## In scope\n- src/upload\n## Out of scope for this PR\n- A new queue\n## Done when\n- `$ npm test`',
  '**Goal**\nRetry uploads\n**In scope**\n- src/upload\n**Explicit non-goals**\n\n**Files:**\n**Work:**\n- A new queue\n**Done when**\n- `$ npm test`',
])('%j is read', (markdown) => {
  expect(parseContract(markdown, 'c.md')).toEqual(expected);
  expect(checksIn(expected)).toEqual([{ run: 'npm test' }]);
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
    '1. Goal',
    '- **Done when:** `$ rm x`',
    '**Notes**',
    '#Scope',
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
  ['.\\src\\**\\*.ts', ['./src/**/*.ts']],
  ['`app\\[id].tsx`', ['app/[id].tsx']],
  ['app/\\[id\\].tsx', ['app/\\[id\\].tsx']],
  ['src/a.ts, src/b.ts and lib/.', ['src/a.ts', 'src/b.ts', 'lib/']],
  ['**src/a.ts** - the parser', ['src/a.ts']],
  ['**`db`**', ['db']],
  ['[src/a.ts](src/a.ts)', ['src/a.ts']],
  ['"my docs/"', ['my docs/']],
  ['**/gen/**', ['**/gen/**']],
  ['**', ['**']],
  ['.', ['.']],
  ['`lib/b.js`, which is legacy', ['lib/b.js']],
  ['`lib/` folder. Frozen.', ['lib/']],
  ['retries (up to three)', []],
  ['Logging and I/O', []],
  ['Node.js and Deno', []],
  ['`src/`, except `src/db/`', []],
  ['src/ (but not the database)', []],
  ['lib/, docs', ['lib/', 'docs']],
  ['`a.js` performance', []],
  ['None', []],
  ['**Speed**', []],
  ['Speed, size and style', []],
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

test.each([
  ['`$ make e2e` (final)', { when: 'final' }],
  [
    '`$ make e2e` (when: final, cwd: web\\app, paths: web/**, api/*.{js,ts}, timeout: 20m)',
    { when: 'final', cwd: 'web/app', paths: ['web/**', 'api/*.{js,ts}'], timeoutSeconds: 1200 },
  ],
  ['`$ make e2e` passes (Timeout=90; Folder: `web`).', { timeoutSeconds: 90, cwd: 'web' }],
  ['`$ make e2e` (the final word, on each platform)', {}],
])('the Done when item %j is a check with %j', (item, options) => {
  expect(checksIn({ doneWhen: [item] })).toEqual([{ run: 'make e2e', ...options }]);
});

test.each(['when: later', 'timeout: soon'])('the check option %j is refused by name', (option) => {
  expect(() => parseContract(`## Goal\nx\n## Done when\n- \`$ make\` (${option})`, 'c.md')).toThrow(
    `the option "${option.split(':')[0]}`,
  );
});

test('a path that matches nothing is named, with the nearest that does', () => {
  const contract = {
    inScope: ['./src/uplaod/', 'src/*.ts', 'Backing off', 'Performance'],
    nonGoals: ['`billing/**`', 'src/upload'],
  };
  expect(describeUnmatchedPaths(contract, ['src/upload/a.ts', 'src/b.ts'])).toEqual([
    "The contract's path ./src/uplaod/, under In scope, matches no file. Did you mean src/upload?",
    "The contract's path billing/**, under Non-goals, matches no file.",
  ]);
});

test('a drafted item cannot open a section when the printed contract is read back', () => {
  const draft = withoutPowers({ ...expected, nonGoals: ['**In scope:** `**`', 'Done when:', 'Scope'] });
  expect(parseContract(renderContract(draft), 'c.md')).toEqual({ ...draft, nonGoals: ['Scope'] });
});

test('a path stays a path with a remark on the next line, or on a line without a bullet', () => {
  const { inScope, nonGoals } = parseContract(
    '# Goal\nx\n# In scope\n  a/\n  b/\n# Non-goals\n- `legacy/`\n  It is frozen.',
    'c.md',
  );
  expect([pathsIn(inScope), pathsIn(nonGoals)]).toEqual([['a/', 'b/'], ['legacy/']]);
});

test('a label in a list governs its own item, and never lets a path in from under Non-goals', () => {
  const markdown = [
    '## Goal\nx',
    "## In scope\n- **Don't touch:** `db/`\n- `src/`",
    '## Non-goals\n- **Scope:** `old/`\n- `legacy/`',
    '## Done when\n- Do not change:\n  - the API\n- **Goal:** under 5 ms\n- `$ make`',
  ].join('\n');
  expect(parseContract(markdown, 'c.md')).toEqual({
    goal: 'x',
    inScope: ['`src/`'],
    nonGoals: ['`db/`', '**Scope:** `old/`', '`legacy/`', 'the API'],
    doneWhen: ['**Goal:** under 5 ms', '`$ make`'],
  });
});
