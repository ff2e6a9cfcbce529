import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { bytecodeFile } from '../../src/cli/run-bundle.ts';
import { BIN, Sandbox } from '../support/sandbox.ts';

test.each([
  ['is missing', rmSync],
  ['is cut short', (file) => writeFileSync(file, readFileSync(file).subarray(0, 100_000))],
])('the CLI runs when its bytecode %s', async (_, damage) => {
  const box = new Sandbox();
  const dist = join(box.directory, 'dist');
  cpSync(dirname(BIN), dist, { recursive: true });
  cpSync(join(dirname(BIN), '../package.json'), join(box.directory, 'package.json'));
  damage(bytecodeFile(pathToFileURL(join(dist, 'main.cjs'))));
  const { stdout } = await execa(process.execPath, [join(dist, 'lapping.js'), '--help'], {
    env: box.env,
    extendEnv: false,
  });
  expect(stdout).toBe((await box.spawn(['--help'])).stdout);
});

test('the launcher prints the version as the full CLI does', async () => {
  const box = new Sandbox();
  expect((await box.spawn(['--version'])).stdout).toBe((await box.spawn(['-C', '.', '--version'])).stdout);
});

test('the bundle comes with the licences of its packages', () => {
  const notices = readFileSync(join(dirname(BIN), 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['execa', 'simple-git', 'zod', 'commander', '@clack/prompts', 'tmp-promise'])
    expect(notices).toContain(`\n${name} `);
  expect(notices).toContain('Permission is hereby granted');
});
