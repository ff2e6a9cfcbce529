import { expect, test } from 'vitest';
import { BEFORE, FIXED } from '../support/scenario.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { BAD, BLOCKED, building, GOOD, HALVE } from './support.ts';

const ONCE = [...HALVE, '--rounds', '1'];

test('the question, the cap and the commit are each asked at the terminal', async () => {
  const brief = { question: 'Round up or down?', assumption: 'down' };
  const box = building({ build: [BAD, GOOD] }, { brief, grade: [BLOCKED] });
  const terminal = openTerminal(box, ONCE);
  await terminal.answer('Decide later', KEYS.enter);
  await terminal.answer('Your answer', 'up', KEYS.enter);
  await terminal.answer('Abandon', KEYS.enter);
  await terminal.answer('Anything to tell', 'Try two', KEYS.enter);
  await terminal.answer('Commit it?', KEYS.enter);
  expect(await terminal.exitCode()).toBe(0);
  expect(box.calls('build')[1]).toMatchObject({
    guidance: ['Try two'],
    contract: { goal: expect.stringContaining('answer: up') },
  });
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
});

test.each([
  ['abandon', [KEYS.down, KEYS.down, KEYS.enter], 10, true],
  ['decide later', [KEYS.down, KEYS.down, KEYS.down, KEYS.enter], 30, false],
  ['Ctrl-C', [KEYS.interrupt], 130, false],
])('%s at the cap', async (_, keys, exitCode, isRestored) => {
  const box = building({ build: [BAD] }, { grade: [BLOCKED] });
  const terminal = openTerminal(box, ONCE);
  await terminal.answer('Decide later', ...keys);
  expect(await terminal.exitCode()).toBe(exitCode);
  expect(box.read('half.js') === BEFORE).toBe(isRestored);
});
