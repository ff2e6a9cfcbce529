import { expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { BIN, Sandbox } from '../support/sandbox.ts';
import { KEYS, openProgram } from '../support/terminal.ts';

const SHELLS = {
  bash: { args: ['--norc', '-i'], setUp: 'eval "$(lapping completion bash)"' },
  zsh: { args: ['-f', '-i'], setUp: 'autoload -U compinit; compinit -u; eval "$(lapping completion zsh)"' },
  fish: { args: ['-i'], setUp: 'lapping completion fish | source' },
};

test.each(Object.entries(SHELLS))('Tab completes commands, options, values and files in %s', async (name, shell) => {
  const program = findProgram(name);
  if (!program) throw new Error(`${name} is not on PATH. Install it, as .ci/run does.`);
  const box = new Sandbox({ 'scope.md': '' });
  box.git('branch', 'release-2');
  box.addProgram('lapping', BIN);
  for (const tool of ['grep', 'awk', 'ls']) box.addProgram(tool);
  const terminal = openProgram(box, [program, ...shell.args]);
  await terminal.type(`${shell.setUp}; echo set''up${KEYS.enter}`, 'setup');
  // Ctrl-A goes to the start of the line, which is then printed and not run.
  const line = 'lapping revi\t--fail-\tcri\t--base rel\t--format=sa\t--contract sco\t';
  await terminal.type(`${line}\u0001echo > typed; printf '%s ' >> typed ${KEYS.enter}echo do''ne${KEYS.enter}`, 'done');
  expect(box.read('typed').trim()).toBe(
    'lapping review --fail-on critical --base release-2 --format=sarif --contract scope.md',
  );
});
