import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { BIN } from './sandbox.ts';

export const KEYS = {
  enter: '\r',
  down: '\u001b[B',
  up: '\u001b[A',
  left: '\u001b[D',
  space: ' ',
  interrupt: '\u0003',
};

const IN_A_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

export function openTerminal(box, args, env = {}) {
  return openProgram(box, [process.execPath, BIN, ...args], env);
}

/** Runs a program in a real pseudo-terminal, which Python's standard library supplies. */
export function openProgram(box, command, env = {}) {
  const python = execa('python3', ['-c', 'import sys; print(sys.executable)']);
  const sized = ['/bin/sh', '-c', `${findProgram('stty')} cols 160 rows 50; exec "$@"`, 'sh', ...command];
  let output = '';
  let readUpTo = 0;
  const started = python.then(({ stdout }) => {
    const child = execa(stdout, ['-c', IN_A_TERMINAL, ...sized], {
      cwd: box.root,
      env: { ...box.env, TERM: 'xterm-256color', LANG: 'C.UTF-8', ...env },
      extendEnv: false,
      reject: false,
    });
    child.stdout.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
    });
    return { child };
  });
  onTestFinished(async () => void (await started).child.kill());
  const text = () => stripVTControlCharacters(output);

  return {
    text,
    raw: () => output,
    /** Waits for new output that holds `expected`, then presses the keys one by one. */
    async answer(expected, ...keys) {
      await vi.waitFor(() => expect(text().slice(readUpTo)).toContain(expected), 30_000);
      readUpTo = text().length;
      for (const key of keys) {
        const before = output.length;
        (await started).child.stdin.write(key);
        await vi.waitFor(() => expect(output.length).toBeGreaterThan(before), 30_000);
      }
    },
    /** Types all at once, then waits for output that holds `expected`. */
    async type(keys, expected) {
      (await started).child.stdin.write(keys);
      await this.answer(expected);
    },
    exitCode: async () => (await (await started).child).exitCode,
  };
}
