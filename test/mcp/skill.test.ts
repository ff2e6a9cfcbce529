import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOOLS } from '../../src/mcp/tools.ts';
import { EXIT_CODES } from '../../src/model/report.ts';
import { FIXED, fixing, uncommitted } from '../support/scenario.ts';
import { commandsFor, runIn, SKILL } from './skill.ts';
import { withLapping } from './support.ts';

/** Follows the skill up to its first wait. */
async function started(command) {
  const box = withLapping(uncommitted(fixing(), { files: { 'other.js': 'other\n' } }));
  box.addProgram('mktemp');
  const sh = (script) => execa('sh', ['-c', script], { cwd: box.root, env: box.env, extendEnv: false, reject: false });
  const file = (await sh(commandsFor().contract)).stdout;
  const { stdout, exitCode } = await sh(commandsFor({ file })[command]);
  expect(exitCode).toBe(50);
  const commands = commandsFor({ run: runIn(stdout) });
  const wait = async () => {
    const waited = await sh(commands.wait);
    return waited.exitCode === 50 ? wait() : waited.exitCode;
  };
  const goOn = async (name) => [(await sh(commands[name])).exitCode, await wait()];
  return { box, wait, goOn, show: async () => (await sh(commands.show)).stdout };
}

test('its front matter is what the Agent Skills format asks for', () => {
  const { name, description, ...rest } = parse(/^---\n(.*?)\n---\n/s.exec(SKILL)[1]);
  expect([name, rest]).toEqual(['lapping', {}]);
  expect(description).toMatch(/^[^<>]{1,1024}$/);
});

test("it names the server's tools, and the verdicts with their exit codes", () => {
  const named = [...SKILL.matchAll(/`([a-z]+(?:_[a-z]+)+)`/g)].map(([, name]) => name);
  expect(named.toSorted()).toEqual(Object.keys(TOOLS).toSorted());
  const rows = [...SKILL.matchAll(/^\| (\d+) +\| `(\w+)`/gm)].map(([, code, verdict]) => [verdict, Number(code)]);
  expect({ empty: 0, ...Object.fromEntries(rows) }).toEqual(EXIT_CODES);
});

test('its commands take a change from a contract, through a fix and a question, to a commit', async () => {
  const { box, wait, goOn, show } = await started('start');
  expect(await wait()).toBe(30);
  expect(await show()).toMatch(/Goal: Retry failed uploads.*half\.js:1.*yours to fix/s);
  box.write({ 'half.js': FIXED, 'other.js': 'mine\n' });
  expect(await goOn('resume')).toEqual([50, 30]);
  expect(await show()).toContain('Questions');
  expect(await goOn('widen')).toEqual([50, 0]);
  expect([box.committedPaths(), box.status(), box.calls('fix')]).toEqual([['half.js', 'other.js'], '', []]);
});

test('its commands dismiss a finding', async () => {
  const { wait, goOn, show } = await started('start');
  await wait();
  expect(await goOn('dismiss')).toEqual([50, 0]);
  expect(await show()).toContain('the caller already checks for null');
});

test('its commands review alone', async () => {
  const { box, wait } = await started('review');
  expect([await wait(), box.status()]).toEqual([10, ' M half.js']);
});
