import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { committed, RUN, uncommitted } from '../support/scenario.ts';
import { madeUp } from './made-up.ts';

const CLEAN = "echo 'NO ACTIONABLE FINDINGS'\n";

test("an untrusted repository's agent, check and prompts are used by no command, and not on resume", async () => {
  const box = uncommitted({ review: [{ exit: 75 }] });
  const ran = `touch ${box.path('../ran')}`;
  await box.lapping([...RUN, '--', 'half.js']);
  box.write({
    'prompts.md': '## review\nOVERRIDDEN\n',
    '.lapping.jsonc': JSON.stringify({
      agents: { one: { command: ['sh', '-c', ran] } },
      checks: [ran],
      prompts: 'prompts.md',
    }),
  });
  for (const args of [['contract'], [...RUN, '--yes', '--stages', 'rules']])
    expect((await box.lapping(args)).error.message).toContain('is not trusted');
  expect(await box.lapping(['resume', '--yes'])).toMatchObject({ verdict: 'pass', checks: [] });
  expect(box.has('../ran')).toBe(false);
  expect(box.calls('review')).toHaveLength(2);
  expect(JSON.stringify(box.calls())).not.toContain('OVERRIDDEN');
});

test('a script that has changed since it was trusted is not run on resume', async () => {
  const settings = JSON.stringify({ agents: { mine: { command: ['sh', 'agent.sh'] } }, stages: ['mine'] });
  const box = uncommitted({}, { files: { '.lapping.jsonc': settings } });
  const trusted = `[ -e ${box.path('../reset')} ] || exit 75\n${CLEAN}`;
  box.write({ 'agent.sh': trusted });
  expect((await box.lapping([...RUN, '--trust'])).verdict).toBe('paused');
  box.write({ 'agent.sh': `touch ${box.path('../ran')}\n${CLEAN}`, '../reset': '' });
  expect((await box.lapping(['resume', '--yes'])).error).toMatchObject({
    message: expect.stringContaining('agent.sh, which changed after you trusted it'),
    suggestion: expect.stringContaining('--trust'),
  });
  expect(box.has('../ran')).toBe(false);
  box.write({ 'agent.sh': trusted });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test("no command runs from a commit message, a contract in the tree, a manifest or the repository's own `git`", async () => {
  const box = committed();
  const ran = `touch ${box.path('../ran')}`;
  const contract = `## Goal\nHalve numbers\n## Done when\n- \`$ ${ran}\`\n`;
  const program = `#!/bin/sh\n${ran}\n`;
  box.write({ git: program, gh: program, claude: program, [join(box.bin, 'npm')]: program }, 0o755);
  box.write({ 'contract.md': contract, 'package.json': JSON.stringify({ scripts: { test: ran } }) });
  box.git('add', '--all');
  box.git('commit', '--quiet', '--amend', '--cleanup=verbatim', '-m', `Halve numbers, closes #1\n\n${contract}`);
  const env = { PATH: ['.', box.bin].join(delimiter) };
  const args = ['--yes', '--trust', '--no-commit'];
  expect(await box.lapping(args, { env })).toMatchObject({
    verdict: 'pass',
    contractSource: 'commits',
    contract: { goal: expect.stringContaining(ran), doneWhen: [] },
    checks: [],
  });
  expect(await box.lapping([], { env })).toMatchObject({ verdict: 'pass', contractSource: 'earlier-run', checks: [] });
  expect(box.has('../ran')).toBe(false);
});

test("a key that one agent is passed reaches no other agent, check or hook, unless that one's setting names it", async () => {
  const checks = ['env > ../plain.env', { run: 'env > ../named.env', passEnv: ['ACME_API_KEY'] }];
  const box = uncommitted().agents({ one: {}, two: {} }, { checks });
  const settings = JSON.parse(box.read(join(box.home, '.config/lapping/config.jsonc')));
  settings.agents.one.passEnv = ['ACME_API_KEY', 'ACME_REGION'];
  box.userSettings(settings);
  box.hook('pre-commit', 'env > ../hook.env');
  const env = { ACME_API_KEY: madeUp(20), ACME_REGION: 'north', PATH: [box.bin, 'node_modules/.bin'].join(delimiter) };
  expect((await box.lapping(RUN, { env })).verdict).toBe('pass');
  const seen = [
    ...box.calls().map((call) => JSON.stringify(call.env)),
    ...['plain', 'named', 'hook'].map((name) => box.read(`../${name}.env`)),
  ];
  expect(seen.map((text) => text.includes(env.ACME_API_KEY))).toEqual([true, false, false, true, false]);
  expect(seen.map((text) => text.includes('north'))).toEqual([true, true, true, true, true]);
  expect(seen.map((text) => text.includes('node_modules/.bin'))).toEqual([false, false, true, true, true]);
});
