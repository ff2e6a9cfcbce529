import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { examineVendor } from '../../src/agents/health/examine.ts';
import { isRunning, Sandbox } from '../support/sandbox.ts';
import { BEFORE, BUGGY, FAKE_TOKEN, GOAL } from '../support/scenario.ts';
import { doctor, fault, helpWith, listen, standIn, statusesOf, vendorNamed } from './support.ts';

// Every CLI here is a scripted stand-in. test/vendor/doctor.test.ts has the real ones.

/** The stand-ins reach nothing, so it must not matter whether this machine has a network. */
function sandbox() {
  const box = new Sandbox({ 'half.js': BEFORE });
  box.write({ 'half.js': BUGGY });
  box.env.LAPPING_NETWORK = 'open';
  return box;
}

test('with no CLI it says how to install one, and a run points to it', async () => {
  const box = sandbox();
  const { exitCode, verdict, agent, problems } = await doctor(box);
  expect([exitCode, verdict]).toEqual([20, 'incomplete']);
  expect(agent.codex).toMatchObject({ state: 'not-installed', checks: [{ status: 'note' }] });
  expect(problems).toEqual([
    { message: 'No reviewer is installed.', suggestion: expect.stringContaining('`npm install -g @openai/codex`') },
  ]);
  expect((await box.lapping([])).error.suggestion).toContain('`lapping doctor`');
  expect((await box.lapping(GOAL)).obstacles[0].suggestion).toContain('`lapping doctor`');
  expect((await box.lapping(['build', 'Halve'])).error.suggestion).toContain('`lapping doctor`');
  expect((await doctor(box, ['--stages', 'rules'])).exitCode).toBe(0);
});

test('a missing vendor is no fault beside one that works, unless it is asked for', async () => {
  const box = sandbox();
  standIn(box, 'claude');
  expect(await doctor(box)).toMatchObject({
    ...{ exitCode: 0, formatVersion: 1, verdict: 'ready', problems: [] },
    stages: [
      { name: 'rules' },
      { skipped: 'opencode is not installed' },
      { name: 'codex' },
      { cap: 2, required: true },
    ],
  });
  const named = await doctor(box, ['--stages', 'claude,codex']);
  expect(named.exitCode).toBe(20);
  expect(named.agent.codex.check.installed).toMatchObject(fault('not on PATH', 'npm install -g @openai/codex'));
  box.userSettings({ verifier: 'codex' });
  expect((await doctor(box)).exitCode).toBe(20);
});

test('a fault in the optional stage is shown, and counts only when no other can review', async () => {
  const box = sandbox();
  standIn(box, 'opencode');
  expect((await doctor(box)).exitCode).toBe(20);
  standIn(box, 'claude');
  const { exitCode, agent } = await doctor(box);
  expect(exitCode).toBe(0);
  expect(agent.opencode.check['signed-in']).toMatchObject(fault('no key', 'opencode auth login'));
});

test.each([
  ['codex-cli 0.99.0', '0.99.0, older than the tested'],
  ['codex-cli 0.1000.0', '0.1000.0, newer than the tested'],
  [`codex-cli ${vendorNamed('codex').testedVersion}-alpha.2`, 'alpha.2, older than the tested'],
  ['\u001b[31mnightly', 'no version number'],
])('the version %j is a warning, with the way to the tested one', async (stdout, detail) => {
  const box = sandbox();
  standIn(box, 'codex', { '^--version': { stdout } });
  const { exitCode, agent } = await doctor(box);
  expect(exitCode).toBe(0);
  expect(agent.codex.check.version).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining(detail),
    remedy: expect.stringContaining(`npm install -g @openai/codex@${vendorNamed('codex').testedVersion}`),
  });
});

test('a flag that the help only mentions, or has a longer form of, is missing', async () => {
  const box = sandbox();
  const rest = vendorNamed('claude').probes.flags.filter((flag) => !['--restricted', '--tools', '-p'].includes(flag));
  const stdout = `${helpWith([...rest, '--tools-dir', '--old-p']).stdout}  --bare    replaces --restricted\n${' '.repeat(20)}--restricted is gone\n`;
  standIn(box, 'claude', { '--help$': { stdout } });
  const { exitCode, agent } = await doctor(box);
  expect(exitCode).toBe(20);
  expect(agent.claude.check.flags).toMatchObject(fault('lacks -p, --restricted, --tools', 'claude-code@'));
});

test.each([
  ['flags', { '^features list': { stderr: 'Error: Unknown feature flag: goals', exit: 1 } }, 'flag: goals', 'codex@'],
  ['sandbox', { '^sandbox': { write: 'written' } }, 'wrote a file', 'codex sandbox'],
  ['version', { '^--version': { stderr: 'Error: Missing optional dependency', exit: 1 } }, 'Missing', 'codex@'],
])('a Codex whose %s is amiss is not ready', async (name, changes, detail, remedy) => {
  const box = sandbox();
  standIn(box, 'codex', changes);
  const { exitCode, agent } = await doctor(box);
  expect([exitCode, agent.codex.state]).toEqual([20, 'faulty']);
  expect(agent.codex.check[name]).toMatchObject(fault(detail, remedy));
});

test("a fault in Codex's own settings is told once, and a sign-in that cannot be read is not taken for one", async () => {
  const box = sandbox();
  standIn(box, 'codex');
  standIn(box, 'claude', { 'auth status$': { stdout: 'Welcome!' } });
  box.write({ [join(box.home, '.codex/config.toml')]: 'model = ' });
  const { problems, agent } = await doctor(box);
  expect(problems).toEqual([{ message: expect.stringContaining('config.toml'), suggestion: expect.any(String) }]);
  expect(agent.codex.check.sandbox.status).toBe('not-checked');
  expect(agent.claude).toMatchObject({ state: 'unconfirmed', check: { 'signed-in': { status: 'not-checked' } } });
});

test('every fault has a remedy, also one that nobody foresaw, and spoils no other vendor', async () => {
  const box = sandbox();
  box.env.DEEPSEEK_API_KEY = 'dummy';
  standIn(box, 'opencode', { '^models': { stderr: 'Error: database is locked', exit: 1 } });
  standIn(box, 'claude');
  standIn(box, 'codex');
  box.write({ [join(box.home, '.claude/settings.json/a-folder')]: '' });
  const { agent } = await doctor(box);
  expect(agent.opencode.check.model).toMatchObject(fault('database is locked', 'npm install -g opencode-ai@'));
  expect(agent.claude.check.installed).toMatchObject(fault('EISDIR', '`claude`'));
  expect(agent.codex.model).toBe('scripted-top');
});

test('a CLI that hangs is ended and asked nothing more', async () => {
  const box = sandbox();
  const asked = standIn(box, 'claude', { '': { hang: true } });
  const { exitCode, agent } = await doctor(box, ['--timeout', '1']);
  expect(exitCode).toBe(20);
  expect(agent.claude.check.version).toMatchObject(fault('timed out after 1 s', '`claude --version`'));
  expect(agent.claude.checks.slice(2).map(({ status }) => status)).toEqual(Array(6).fill('not-checked'));
  expect(asked().filter(({ line, pid }) => line !== '--version' || isRunning(pid))).toEqual([]);
  expect(readdirSync(box.tmp)).toEqual([]);
});

test('Ctrl-C ends the CLIs, and gives no diagnosis', async () => {
  const box = sandbox();
  const asked = standIn(box, 'claude', { '--help$': { hang: true } });
  const running = box.spawn(['doctor', '--timeout', '120']);
  await vi.waitUntil(() => asked().length === 2, { timeout: 120_000 });
  running.kill('SIGINT');
  expect(await running).toMatchObject({ exitCode: 130, stdout: '' });
  expect(isRunning(asked()[1].pid)).toBe(false);
  expect(readdirSync(box.tmp)).toEqual([]);
});

test('the vendors are asked side by side', async () => {
  const box = sandbox();
  const [first, second] = ['first', 'second'].map((name) => join(box.directory, name));
  standIn(box, 'codex', { '^--version': { write: first, waitFor: second } });
  standIn(box, 'claude', { '^--version': { write: second, waitFor: first } });
  expect((await doctor(box)).verdict).toBe('ready');
});

test('no secret and no account is shown, whatever a CLI prints', async () => {
  const box = sandbox();
  const key = 'scripted-7Hq2-value';
  box.write({ [join(box.home, '.claude/settings.json')]: JSON.stringify({ env: { ANTHROPIC_API_KEY: key } }) });
  standIn(box, 'claude', { '--help$': { stderr: `cannot use ${key} or ${FAKE_TOKEN}`, exit: 1 } });
  standIn(box, 'codex', { '^login status': { stderr: 'API key configured - sk-start***end42' } });
  box.userSettings({ agents: { mine: { command: ['node', '--token', 'plain-9Zk4-word'] } } });
  for (const format of ['text', 'json', 'markdown']) {
    const { stdout, stderr } = await box.spawn(['doctor', '--timeout', '120', '--format', format]);
    expect(stdout).toContain('[secret]');
    for (const secret of [key, FAKE_TOKEN, 'end42', '9Zk4', 'test@example'])
      expect(`${stdout}${stderr}`).not.toContain(secret);
  }
});

test('the text fits 80 columns, keeps commands whole, and what a CLI prints stays text', async () => {
  const box = sandbox();
  const noise = `\u001b]0;title\u0007 ${'x'.repeat(150)} ::error::forged`;
  standIn(box, 'claude', { '--help$': { stderr: noise, exit: 1 } });
  standIn(box, 'codex');
  const name = 'long'.repeat(25);
  box.userSettings({ agents: { [name]: { command: ['node'] } }, stages: ['rules', 'codex', 'claude', name] });
  const { stdout } = await box.spawn(['doctor', '--timeout', '120']);
  expect(stdout.split('\n').filter((line) => line.length > 80 || /^\s*::|\p{Cc}/u.test(line))).toEqual([]);
  expect(stdout).toContain(`\`npm install -g @anthropic-ai/claude-code@${vendorNamed('claude').testedVersion}\``);
  expect(stdout).toMatch(/^ {2}\? +quota +not checked: /m);
  expect(stdout).toMatch(/^ {2}codex +up to 3 rounds$/m);
  expect(stdout).toContain('NOT READY: a run would end incomplete.');
});

test('a local server that is down fails doctor and a run alike, before any call', async () => {
  const box = new Sandbox({ 'half.js': BEFORE });
  box.write({ 'half.js': BUGGY });
  const asked = standIn(box, 'claude');
  const server = await listen();
  box.env.ANTHROPIC_BASE_URL = server.url.replace('//', '//user:hidden@');
  expect((await doctor(box)).agent.claude).toMatchObject({
    state: 'ready',
    check: { reachable: { status: 'ok', detail: `a server listens at ${server.host}` } },
  });

  await server.close();
  expect((await doctor(box)).agent.claude.check.reachable).toMatchObject(
    fault(`at ${server.host}`, 'Start the server'),
  );
  const report = await box.lapping(GOAL);
  expect(report).toMatchObject({ verdict: 'incomplete', calls: 0 });
  expect(report.obstacles[0].message).toContain(`nothing accepts a connection at ${server.host}`);
  expect(asked().filter(({ line }) => line.startsWith('-p'))).toEqual([]);
});

test('a vendor without probes gets its version and its model, and the rest is not checked', async () => {
  const box = sandbox();
  standIn(box, 'claude');
  vi.stubEnv('PATH', box.bin).stubEnv('HOME', box.home);
  const agent = { models: async () => [{ id: 'm1', source: 'scripted' }] };
  const vendor = { ...vendorNamed('claude'), probes: undefined, create: () => agent };
  const signal = new AbortController().signal;
  const setup = { name: 'claude', settings: {}, workDirectory: box.tmp, cacheDirectory: box.tmp, signal };
  const health = await examineVendor(vendor, setup, async () => ({})).finally(() => vi.unstubAllEnvs());
  expect(health).toMatchObject({ state: 'unconfirmed', version: vendor.testedVersion, model: 'm1' });
  expect(statusesOf(health)).toEqual({
    ...{ installed: 'ok', version: 'ok', model: 'ok', flags: 'not-checked', reachable: 'not-checked' },
    ...{ 'signed-in': 'not-checked', sandbox: 'not-checked', quota: 'not-checked' },
  });
});
