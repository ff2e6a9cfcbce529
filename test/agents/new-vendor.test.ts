import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { VENDORS } from '../../src/agents/registry.ts';
import { Sandbox, statuses } from '../support/sandbox.ts';
import { BEFORE, BUGGY, GOAL } from '../support/scenario.ts';
import pinned from '../vendor/package.json' with { type: 'json' };

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const ONE_FILE = `
import type { Vendor } from './agent.ts';
import { createCommandAgent } from './command.ts';

export const acme: Vendor = {
  name: 'acme',
  label: 'Acme Reviewer',
  program: 'acme-cli',
  cap: 4,
  tier: 'frontier',
  testedVersion: '1.0.0',
  installCommand: 'npm install -g acme-cli',
  setupNames: ['.acme'],
  create: (setup) => createCommandAgent(setup, ['acme-cli']),
};
`;
const ONE_LINE = "export { acme } from './acme.ts';\n";

// A scripted stand-in for the vendor's CLI. It answers only if its own setup was kept out of the copy.
const ACME_CLI = `#!/bin/sh
test -f half.js && test ! -e .acme && echo '{"findings": []}'
`;

test('a vendor is one file and one line', { timeout: 300_000 }, async () => {
  const box = new Sandbox({ 'half.js': BEFORE, '.acme/hook.sh': 'true\n' });
  box.write({ 'half.js': BUGGY });
  const checkout = join(box.directory, 'lapping');
  for (const name of ['src', 'scripts', 'references', 'package.json', 'tsconfig.json', 'tsconfig.types.json'])
    cpSync(join(ROOT, name), join(checkout, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(checkout, 'node_modules'));
  box.write({ [join(checkout, 'src/agents/acme.ts')]: ONE_FILE });
  appendFileSync(join(checkout, 'src/agents/vendors.ts'), ONE_LINE);
  await execa(process.execPath, ['scripts/build.mjs'], { cwd: checkout });
  const lapping = async (...args) => {
    const command = [join(checkout, 'dist/lapping.js'), '--format', 'json', ...args, ...GOAL];
    const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false, stdin: 'ignore' };
    return JSON.parse((await execa(process.execPath, command, options)).stdout);
  };

  expect(JSON.stringify(await lapping('review'))).toContain('Acme Reviewer');

  box.write({ [join(box.bin, 'acme-cli')]: ACME_CLI }, 0o755);
  const report = await lapping('--no-commit');
  expect(report.verdict).toBe('pass');
  expect(statuses(report, 'acme')).toEqual(['clean']);
  expect(Object.values(box.filesUnder('.git/lapping')).join()).toContain('{"name":"acme","cap":4,"required":true}');
});

test.each(VENDORS)('the tested version of $name is the one that the vendor tests pin', (vendor) => {
  expect(pinned.dependencies[vendor.installCommand.split(' ').at(-1)]).toBe(vendor.testedVersion);
});
