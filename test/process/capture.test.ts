import { expect, test } from 'vitest';
import { capture } from '../../src/process/capture.ts';

const node = (script, options = {}) =>
  capture(process.execPath, ['-e', script], { env: {}, maxBytes: 1e7, ...options });

test('input comes back byte for byte, with the exit code and standard error', async () => {
  const input = Buffer.alloc(1e6, Buffer.from([0, 0xff, 0x0a]));
  const result = await node('process.stdin.pipe(process.stdout); console.error("note"); process.exitCode = 3', {
    input,
  });
  expect(result.stdout.equals(input)).toBe(true);
  expect([result.exitCode, String(result.stderr)]).toEqual([3, 'note\n']);
});

test('no variable is inherited', async () => {
  const { stdout } = await node('console.log(process.env.GIVEN, process.env.PATH)', { env: { GIVEN: 'yes' } });
  expect(String(stdout)).toBe('yes undefined\n');
});

test('output that is cut has no exit code, even if the program ends well', async () => {
  expect((await node('console.log("x".repeat(99))', { maxBytes: 100 })).exitCode).toBe(0);
  expect((await node('console.log("x".repeat(100))', { maxBytes: 100 })).exitCode).toBeUndefined();
  expect((await node('for (;;) fs.writeSync(1, "x")', { maxBytes: 100 })).exitCode).toBeUndefined();
});

test('a program that reads none of its input still gives its exit code', async () => {
  expect((await node('process.exit(2)', { input: Buffer.alloc(1e7) })).exitCode).toBe(2);
});

test('a program that is killed names the signal', async () => {
  expect(await node('process.kill(process.pid, "SIGKILL")')).toMatchObject({ exitCode: undefined, signal: 'SIGKILL' });
});

test.each([
  ['ENOENT', '/no/such/program', []],
  ['E2BIG', process.execPath, ['x'.repeat(1e7)]],
])('a program that cannot be started gives %s', async (startError, program, args) => {
  expect(await capture(program, args, { env: {}, maxBytes: 1 })).toMatchObject({ exitCode: undefined, startError });
});
