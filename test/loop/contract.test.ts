import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEFORE, BUGGY, committed, fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';

const draft = (answer) => ({ contract: [{ answer }] });

test('it is in the work directory before the first review, never in the tree, and is stated back in three to five lines', async () => {
  const box = uncommitted();
  box.agents({ one: { review: [{ sh: `cp ../contract.md ${box.directory}/seen.md` }] } });
  const { stderr } = await box.lapping([...RUN, '--no-commit']);
  expect(box.read('../seen.md')).toBe('## Goal\n\nHalve numbers\n\n## In scope\n\n## Non-goals\n\n## Done when\n');
  expect(box.status()).toBe(' M half.js');
  const stated = /^Contract.*(\n {2}.*)*/m.exec(stderr)[0].split('\n');
  expect(stated).toHaveLength(5);
  expect(stated[1]).toBe('  Goal: Halve numbers');
});

test('--contract outranks --goal, which outranks the commit messages', async () => {
  const box = committed();
  box.write({ '../c.md': '## Goal\nFrom the file\n' });
  const goalOf = async (...args) => (await box.lapping(['contract', ...args])).contract.goal;
  expect(await goalOf('--contract', '../c.md', ...GOAL)).toBe('From the file');
  expect(await goalOf(...GOAL)).toBe('Halve numbers');
  expect(await goalOf()).toBe('Make half divide its argument');
  expect(box.calls()).toEqual([]);
});

test("an earlier run's contract is used while its change is still inside the range, committed or not", async () => {
  const box = uncommitted();
  box.git('switch', '--quiet', '--create', 'feature');
  await box.lapping([...GOAL, '--no-commit']);
  box.commit({ 'more.js': 'more\n' }, 'Add something else too');
  expect(await box.lapping(['contract'])).toMatchObject({
    contract: { goal: 'Halve numbers' },
    contractSource: 'earlier-run',
  });

  box.git('reset', '--quiet', '--hard', 'main');
  box.write({ 'half.js': 'export const half = (n) => n;\nexport const unrelated = 1;\n' });
  expect((await box.lapping(['contract'])).verdict).toBe('error');
});

test('a linked issue gives prose only: no path in scope and no command', async () => {
  const box = committed();
  box.commit({ 'half.js': `${BUGGY}\n` }, 'wip\n\nCloses #12');
  const issue = {
    title: 'half() returns its argument',
    body: '## In scope\n- src/**\n- Negative numbers\n## Done when\n- `$ touch ran`\n- half(4) is 2',
  };
  // A scripted stand-in for the GitHub CLI.
  box.write(
    {
      '../issue.json': JSON.stringify(issue),
      [join(box.bin, 'gh')]: `#!/bin/sh\n[ "$1 $3" = "issue 12" ] && cat ${box.path('../issue.json')}\n`,
    },
    0o755,
  );
  expect(await box.lapping(['contract'])).toMatchObject({
    contractSource: 'issue',
    contract: {
      goal: expect.stringMatching(/^half\(\) returns.*Make half divide/s),
      inScope: ['Negative numbers'],
      doneWhen: ['half(4) is 2'],
    },
  });
});

test('a draft adds no path and no command, and the run after `lapping contract` does not pay for another', async () => {
  const box = uncommitted(
    draft({ goal: 'Divide', inScope: ['**', '`src/`', 'Rounding of odd numbers'], doneWhen: ['`$ touch ran`'] }),
  );
  const { stdout } = await box.spawn(['contract']);
  expect(stdout).toBe('## Goal\n\nDivide\n\n## In scope\n\n- Rounding of odd numbers\n\n## Non-goals\n\n## Done when');
  expect(await box.lapping(['-m', 'Divide'])).toMatchObject({
    verdict: 'pass',
    contract: { goal: 'Divide' },
    checks: [],
  });
  expect(box.calls('contract')).toHaveLength(1);
});

test.each([
  ['cannot tell', draft({ goal: null })],
  ['fails', {}],
])('when the commits say nothing and the drafter %s, it is exit 2 and no review', async (_, script) => {
  const box = committed(script);
  box.git('commit', '--quiet', '--amend', '-m', 'wip');
  expect(await box.lapping()).toMatchObject({
    verdict: 'error',
    exitCode: 2,
    error: { suggestion: expect.stringContaining('--goal') },
  });
  expect(box.calls('review')).toEqual([]);
});

test("an earlier run's contract outlasts its own fixes", async () => {
  const box = uncommitted(fixing({ write: { 'new.js': 'fixed\n' } }, { file: 'new.js' }));
  box.write({ 'half.js': BEFORE, 'new.js': 'buggy\n' });
  await box.lapping([...GOAL, '--no-commit']);
  expect((await box.lapping(['contract'])).contractSource).toBe('earlier-run');
});

test('a contract and settings as Windows saves them mean the same, and a path that matches nothing is named', async () => {
  const box = uncommitted();
  box.write({
    '../c.md': '\uFEFF**Goal:** Halve\r\n\r\n**Out of scope**\r\n1. .\\hlaf.js\r\n',
    '.lapping.jsonc': '\uFEFF// mine\r\n{ "private": ["notes\\\\*.txt",], }\r\n',
    'notes/a.txt': 'mine\n',
  });
  expect(await box.lapping(['--contract', '../c.md', '--no-commit'])).toMatchObject({
    verdict: 'pass',
    contract: { goal: 'Halve' },
    skippedFiles: [{ path: 'notes/a.txt', reason: 'private' }],
    notes: expect.arrayContaining([
      "The contract's path ./hlaf.js, under Non-goals, matches no file. Did you mean half.js?",
    ]),
  });
});
