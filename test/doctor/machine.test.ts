import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { findProgram } from '../../src/process/environment.ts';
import { Sandbox } from '../support/sandbox.ts';
import { uncommitted } from '../support/scenario.ts';
import { doctor, fault, standIn } from './support.ts';

test('it finds a command agent without starting it, and leaves nothing behind', async () => {
  const box = uncommitted();
  const before = [box.state(), box.filesUnder('.git'), box.filesUnder(box.home)];
  const { exitCode, agent, stages, on } = await doctor(box);
  expect(exitCode).toBe(0);
  expect(agent.one).toMatchObject({ kind: 'command', state: 'unconfirmed', model: 'one-1' });
  expect(stages.map(({ name }) => name)).toEqual(['rules', 'one']);
  expect(on).toMatchObject({ node: { detail: process.versions.node }, repository: { detail: box.root } });
  expect(box.calls()).toEqual([]);
  expect([box.state(), box.filesUnder('.git'), box.filesUnder(box.home)]).toEqual(before);
  expect(readdirSync(box.tmp)).toEqual([]);
});

test.each([
  [['no-such-program'], 'no-such-program is not on PATH'],
  [['./a.txt'], 'a.txt is missing, or not executable'],
  [['node', 'agent.mjs'], 'agent.mjs is missing'],
])('the command %j is a fault', async (command, detail) => {
  const box = new Sandbox({ 'a.txt': 'a' });
  box.userSettings({ agents: { mine: { command } }, stages: ['mine'] });
  const { exitCode, agent } = await doctor(box);
  expect(exitCode).toBe(20);
  expect(agent.mine.check.installed).toMatchObject(fault(detail, 'agents.mine.command'));
});

test('settings that are not trusted are reported, and nothing of them is used until they are', async () => {
  const settings = {
    agents: { mine: { command: ['touch', '../ran'] }, claude: { model: 'theirs', passEnv: ['OTHER_KEY'] } },
    checks: ['touch ../ran'],
  };
  const box = new Sandbox({ '.lapping.jsonc': JSON.stringify(settings) });
  Object.assign(box.env, { OTHER_KEY: 'kept-from-them', LAPPING_NETWORK: 'open' });
  const asked = standIn(box, 'claude');
  const untrusted = await doctor(box);
  expect(untrusted).toMatchObject({ exitCode: 2, verdict: 'error', stages: null });
  expect(untrusted.on.settings).toMatchObject(fault('is not trusted', '`lapping --uncommitted --dry-run --trust`'));
  expect(untrusted.agent.claude.model).toBe('opus');
  expect(asked().filter(({ env }) => env.OTHER_KEY)).toEqual([]);

  await box.lapping(['--dry-run', '--trust']);
  const trusted = await doctor(box);
  expect(trusted).toMatchObject({ exitCode: 0, agent: { claude: { model: 'theirs' }, mine: { kind: 'command' } } });
  expect(trusted.on.settings.detail).toContain('.lapping.jsonc');
  expect(box.has(join(box.directory, 'ran'))).toBe(false);
});

test.each([
  ['{\n  "stagse": []\n}', 'line 2'],
  ['{ "stages": ["nobody"] }', 'no agent "nobody"'],
])('the settings %j are a fault, and the CLIs are still looked at', async (text, detail) => {
  const box = new Sandbox({ '.lapping.jsonc': text });
  standIn(box, 'claude');
  const { exitCode, on, agent } = await doctor(box);
  expect(exitCode).toBe(2);
  expect(on.settings).toMatchObject(fault(detail, ''));
  expect(agent.claude.check.version.status).toBe('ok');
});

test('it works outside a repository, also in the temporary directory itself', async () => {
  const box = uncommitted();
  const { exitCode, on, stages } = await doctor(box, [], { cwd: box.tmp });
  expect(exitCode).toBe(0);
  expect(on.repository.status).toBe('note');
  expect(stages).toHaveLength(2);
});

test('an old git is a warning, and none is a fault', async () => {
  const box = uncommitted();
  rmSync(join(box.bin, 'git'));
  expect(await doctor(box)).toMatchObject({ exitCode: 2, on: { git: fault('could not be started', 'Install git') } });
  const scripted = `#!/bin/sh\n[ "$1" = --version ] && echo 'git version 2.34.1' && exit\nexec ${findProgram('git')} "$@"\n`;
  box.write({ [join(box.bin, 'git')]: scripted }, 0o755);
  expect(await doctor(box)).toMatchObject({ exitCode: 0, on: { git: { status: 'warning' } } });
});

test('a Node.js that is older than the package asks for is a warning', async () => {
  const box = uncommitted();
  const statusAs = async (value) => {
    const preload = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${value}'})`;
    return (await doctor(box, [], { preload })).on.node.status;
  };
  const [major, minor] = manifest.engines.node.match(/\d+/g).map(Number);
  expect([await statusAs(`${major}.${minor - 1}.9`), await statusAs(`${major}.${minor}.0`)]).toEqual(['warning', 'ok']);
});

test('without a temporary directory no CLI is started, and none reads as fine', async () => {
  const box = new Sandbox({ a: 'a' });
  const asked = standIn(box, 'claude');
  const { exitCode, on, agent } = await doctor(box, [], { env: { TMPDIR: join(box.tmp, 'gone') } });
  expect([exitCode, agent.claude.state, asked()]).toEqual([2, 'unconfirmed', []]);
  expect(on.temporary).toMatchObject(fault('No work directory', 'TMPDIR'));
});

test('bad arguments are refused, and so is an agent that lapping started', async () => {
  const box = uncommitted();
  expect(await doctor(box, ['--timeout', '0'])).toMatchObject({
    exitCode: 2,
    error: { message: expect.stringContaining('at least 1') },
  });
  const inside = await doctor(box, [], { env: { LAPPING_AGENT: 'one' } });
  expect([inside.exitCode, inside.error.message]).toEqual([2, expect.stringContaining('cannot start lapping again')]);
});
