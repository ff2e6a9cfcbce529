import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';

async function offers(box, ...words) {
  const { stdout, exitCode } = await box.spawn(['__complete', '--', ...words]);
  expect(exitCode).toBe(0);
  return stdout ? stdout.split('\n').map((line) => line.split('\t')[0]) : [];
}

test.each([
  [['re'], ['review', 'resume']],
  [['-C', 'review', 'bui'], ['build']],
  [['help', 'und'], ['undo']],
  [['--sta'], ['--staged', '--stages']],
  [['review', '--fa'], ['--fail-on']],
  [['finish', '--fa'], []],
  [
    ['review', '--fail-on', 'm'],
    ['major', 'minor'],
  ],
  [['show', '--format=s'], ['--format=sarif']],
  [
    ['--on-stretch', '='],
    ['ask', 'defer', 'widen'],
  ],
  [['--on-stretch', '=', 'w'], ['widen']],
  [
    ['completion', ''],
    ['bash', 'zsh', 'fish'],
  ],
  [['--contract', ''], []],
  [['review', '--', '--fa'], []],
  [['_'], []],
])('%j is completed with %j', async (words, expected) => {
  expect(await offers(new Sandbox(), ...words)).toEqual(expected);
});

test('refs are offered, but none that a shell would run, and none outside a repository', async () => {
  const box = new Sandbox({ a: 'a' });
  for (const name of ['feature/x', 'f$(true)', 'f;true']) box.git('branch', name);
  expect(await offers(box, '--base', '')).toEqual(['feature/x', 'main']);
  box.root = box.home;
  expect(await offers(box, '--base', '')).toEqual([]);
});
