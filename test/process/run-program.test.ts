import { expect, test } from 'vitest';
import { runProgram } from '../../src/process/run-program.ts';
import { isRunning, Sandbox } from '../support/sandbox.ts';

function runNode(script, options = {}) {
  const box = new Sandbox();
  const request = {
    cwd: box.root,
    env: box.env,
    timeoutSeconds: 30,
    signal: new AbortController().signal,
    logPrefix: box.path('../log'),
    ownsFolder: true,
  };
  return runProgram({ command: [process.execPath, '-e', script], ...request, ...options });
}

/** Starts a child that ignores SIGTERM, and prints its pid. */
const spawnStubborn = (options) => `
  const child = require('node:child_process').spawn('/bin/sh', ['-c', 'trap "" TERM; sleep 50'], ${JSON.stringify(options)});
  child.unref();
  console.log(child.pid);`;

test('a time-out ends a child that left the process group and ignores SIGTERM', async () => {
  const result = await runNode(
    `${spawnStubborn({ detached: true, stdio: 'ignore', cwd: '/' })} setInterval(() => {}, 1000);`,
    { timeoutSeconds: 2 },
  );
  expect(result).toMatchObject({ ending: 'timed-out', stdout: expect.stringMatching(/^\d+\n$/) });
  expect(isRunning(Number(result.stdout))).toBe(false);
});

// A daemon is found by its working directory, which only Linux shows.
test.each(process.platform === 'linux' ? [false, true] : [false])(
  'a child left behind (detached: %s) neither delays the result nor survives it',
  async (detached) => {
    const result = await runNode(spawnStubborn({ detached, stdio: 'inherit' }));
    expect(result).toMatchObject({ ending: 'exited', exitCode: 0, stdout: expect.stringMatching(/^\d+\n$/) });
    expect(isRunning(Number(result.stdout))).toBe(false);
  },
);

test('a flood is cut off', async () => {
  const result = await runNode(
    "const chunk = Buffer.alloc(1 << 20, 'x'); setInterval(() => require('node:fs').writeSync(1, chunk), 1);",
  );
  expect(result.ending).toBe('flooded');
  expect(result.stdout.length).toBeLessThan(10_000);
});

test('a program that never reads its input still answers', async () => {
  expect(await runNode("console.log('done')", { input: 'x'.repeat(5_000_000) })).toMatchObject({
    exitCode: 0,
    stdout: 'done\n',
  });
});

test('a missing program is told apart from one that failed', async () => {
  expect((await runNode('', { command: ['./missing'] })).ending).toBe('not-started');
});
