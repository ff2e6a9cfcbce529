import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { isRunning, statuses } from '../support/sandbox.ts';
import { BEFORE, BUGGY, FIXED, finding, RUN, Scenario } from '../support/scenario.ts';

const AGENT = fileURLToPath(new URL('scripted-acp-agent.mjs', import.meta.url));
const CLEAN = '{"findings": []}';
const FOUND = JSON.stringify({ findings: [finding('bug')] });

function withAgent(script, own = {}, settings = {}) {
  const box = new Scenario({ 'half.js': BEFORE });
  const file = join(box.directory, 'script.json');
  box.write({ 'half.js': BUGGY, [file]: JSON.stringify(script) });
  const agents = { x: { command: ['node', AGENT, file], protocol: 'acp', ...own } };
  box.userSettings({ agents, stages: ['x'], ...settings });
  return box;
}

const stageOf = (report) => report.stages.find(({ name }) => name === 'x');
const choices = (box, role) => box.calls(role).map(({ choice }) => choice);

test('it finds, verifies, fixes and reviews again, with the diffs in its prompts', async () => {
  const box = withAgent({
    model: 'own-model',
    reviewer: [{ raw: 'A banner\n' }, { think: CLEAN }, { say: FOUND.slice(0, 20) }, { say: FOUND.slice(20) }],
    fixer: [{ tool: 'edit', path: 'half.js', write: FIXED }],
  });
  const report = await box.lapping(RUN, { env: { OPENAI_API_KEY: 'dummy-key-of-another' } });
  expect(statuses(report, 'x')).toEqual(['findings', 'clean']);
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  expect(box.message()).toContain('Assisted-by: x:own-model');
  const prompts = box.calls('prompt').map(({ text }) => text);
  expect(prompts[0]).toContain(`+${BUGGY}`);
  expect(prompts.at(-1)).toContain(`-${BUGGY}+${FIXED}`);
  const [{ cwd, additionalDirectories, env }] = box.calls('session');
  expect(additionalDirectories).toEqual([join(cwd, '../materials')]);
  expect(env).not.toHaveProperty('OPENAI_API_KEY');
});

test('it builds, and may edit as the builder but not as the reviewer of a build', async () => {
  const edit = (write) => [{ tool: 'edit', path: 'half.js', write }];
  const box = withAgent({ builder: edit(FIXED), independent: edit(BUGGY) }, {}, { build: { axes: ['fit'] } });
  box.write({ 'half.js': BEFORE });
  expect((await box.lapping(['build', 'Halve numbers'])).verdict).toBe('pass');
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  expect(choices(box, 'independent')).toEqual(['reject_once']);
});

test('a reviewer may read what it was given and nothing else, and a fixer may also edit the copy', async () => {
  const requests = [
    [{ tool: 'read', path: 'half.js' }, true, true],
    [{ tool: 'read', path: '../materials/log.txt', asksAs: 'other' }, true, true],
    [{ tool: 'search' }, true, true],
    [{ tool: 'read', path: '../measure/HEAD' }, false, false],
    [{ tool: 'read', path: '~/notes' }, false, false],
    [{ tool: 'edit', path: 'half.js', write: FIXED }, false, true],
    [{ tool: 'delete', path: 'old.js' }, false, true],
    [{ tool: 'edit', path: '../materials/new.txt' }, false, false],
    [{ tool: 'edit', path: '../copy-2/half.js' }, false, false],
    [{ tool: 'read', rawInput: { paths: ['half.js'] } }, true, true],
    [{ tool: 'read', rawInput: { paths: ['half.js', '~/notes'] } }, false, false],
    [{ tool: 'read', rawInput: { target_file: '../measure/HEAD' } }, false, false],
    [{ tool: 'edit', path: 'half.js', rawInput: { notebook_path: '../new.ipynb' } }, false, false],
    [{ tool: 'edit' }, false, false],
    [{ tool: 'execute', path: 'half.js' }, false, false],
    [{ tool: 'execute', path: 'half.js', asksAs: 'read' }, false, false],
    ...['fetch', 'switch_mode', 'other'].map((tool) => [{ tool }, false, false]),
  ];
  const steps = requests.map(([step]) => step);
  const box = withAgent({ reviewer: [...steps, { say: FOUND }], fixer: steps });
  const report = await box.lapping(RUN);
  const expected = (column) => requests.map((row) => (row[column] ? 'allow_once' : 'reject_once'));
  expect(choices(box, 'reviewer')).toEqual(expected(1));
  expect(choices(box, 'fixer')).toEqual(expected(2));
  expect(report.verdict).toBe('pass');
  expect(report.notes.join('\n')).toContain('x was denied its execute tool (scripted execute)');
});

test('it never gets an answer that it would remember, nor a file or a terminal from lapping', async () => {
  const box = withAgent({
    reviewer: [
      { request: ['fs/write_text_file', { sessionId: 's', path: '/nowhere', content: '' }] },
      { request: ['terminal/create', { sessionId: 's', command: 'true' }] },
      { tool: 'read', path: 'half.js', options: ['allow_always', 'reject_always'] },
    ],
  });
  const report = await box.lapping(RUN);
  expect(box.calls('reviewer').map(({ refused, choice }) => refused ?? choice)).toEqual([-32601, -32601, 'cancelled']);
  expect(stageOf(report).status).toBe('blocked');
});

test('one that ends its turn at a denial is told to go on, and the tokens that it reports are counted', async () => {
  const usage = { totalTokens: 130, inputTokens: 60, cachedReadTokens: 40, outputTokens: 20, thoughtTokens: 10 };
  const report = await withAgent({ reviewer: [{ tool: 'execute' }, { say: '' }], usage }).lapping(RUN);
  expect(report).toMatchObject({ verdict: 'pass', calls: 1, tokens: { input: 100, cachedInput: 40, output: 30 } });
});

test('updates of unknown kinds and answers to nothing are passed over, without a word on stderr', async () => {
  const odd = [
    { jsonrpc: '2.0', method: 'session/update', params: { sessionId: 's', update: { sessionUpdate: 'ODD' } } },
    { jsonrpc: '2.0', id: 'ODD', result: {} },
    { jsonrpc: '2.0', method: '_ODD' },
  ];
  const report = await withAgent({ reviewer: odd.map((each) => ({ raw: `${JSON.stringify(each)}\n` })) }).lapping(RUN);
  expect(report.verdict).toBe('pass');
  expect(report.stderr).not.toMatch(/ODD|Error|unknown request/);
});

test.each([
  ['blocked', 'a file of the copy', [{ path: 'half.js' }]],
  ['clean', 'a file that is not there', [{ path: 'missing.js' }]],
  ['clean', 'the diff, which came with the prompt', [{ path: '../materials/change.diff' }]],
  ['clean', 'a file that it then reads', [{ path: 'half.js' }, { path: 'half.js', status: 'completed' }]],
])('the round is %s when it fails to read %s', async (status, _, reads) => {
  const box = withAgent({ reviewer: reads.map((read) => ({ tool: 'read', asks: false, status: 'failed', ...read })) });
  expect(stageOf(await box.lapping(RUN)).status).toBe(status);
});

test('of an agent that does not ask, a command is noted and an edit of the copy stops the run', async () => {
  const ran = await withAgent({ reviewer: [{ tool: 'execute', asks: false }] }).lapping(RUN);
  expect(ran.notes.join()).toContain('x did not ask before its execute tool');
  const box = withAgent({ reviewer: [{ tool: 'edit', path: 'half.js', write: FIXED, asks: false }] });
  expect(statuses(await box.lapping(RUN), 'x')).toEqual(['mutated']);
  expect(box.read('half.js')).toBe(BUGGY);
});

const damaged = '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","upd\n';
const shapeless = `${JSON.stringify({ method: 'session/update', params: { update: 1 } })}\n`;

test.each([
  ['silence', [{ say: '' }], 'failed', 'empty'],
  ['a remark before a tool call', [{ say: CLEAN }, { tool: 'search' }], 'failed', 'empty'],
  ["another session's answer", [{ say: CLEAN, session: 'other' }], 'failed', 'empty'],
  ['max_tokens', [{ say: CLEAN, stop: 'max_tokens' }], 'failed', 'cut off'],
  ['max_turn_requests', [{ say: CLEAN, stop: 'max_turn_requests' }], 'failed', 'used up its turns'],
  ['refusal', [{ say: CLEAN, stop: 'refusal' }], 'failed', 'refused'],
  ['cancelled', [{ say: CLEAN, stop: 'cancelled' }], 'failed', 'cancelled'],
  ['an unknown stop reason', [{ say: CLEAN, stop: 'bored' }], 'failed', 'bored'],
  ['a damaged line', [{ say: CLEAN }, { raw: damaged }], 'failed', 'damaged'],
  ['a message of no known shape', [{ say: CLEAN }, { raw: shapeless }], 'failed', 'protocol'],
  ['an exit in mid-turn', [{ say: CLEAN }, { daemon: true }, { exit: 0 }], 'failed', 'exited with code 0'],
  ['a flood', [{ raw: 'x', times: 70_000_000, hang: true }], 'failed', '64 MB'],
  ['an edit elsewhere', [{ tool: 'edit', path: '../elsewhere', asks: false }], 'failed', 'outside its copy'],
  ['a command in spite of a refusal', [{ tool: 'execute', status: 'completed' }], 'failed', 'was denied'],
  ['an overloaded provider', [{ error: [503, 'Try later'] }], 'unavailable', 'Try later'],
])('%s is never clean', async (_, reviewer, status, reason) => {
  const report = await withAgent({ reviewer }).lapping(RUN);
  expect(report).toMatchObject({ verdict: 'incomplete', commits: [] });
  expect(stageOf(report)).toMatchObject({ status, reason: expect.stringContaining(reason) });
});

test.each([
  ['as its code', [{ error: [429, 'No'] }]],
  ['in its data', [{ error: [-32603, 'Internal error', { details: 'You have hit your usage limit' }] }]],
  ['on stderr', [{ stderr: 'Error: rate limit exceeded', exit: 1 }]],
])('a usage limit that it gives %s pauses the run', async (_, reviewer) => {
  expect(await withAgent({ reviewer }).lapping(RUN)).toMatchObject({ verdict: 'paused', stopped: { kind: 'limit' } });
});

test.each([
  ['is signed out', { signedOut: true }, {}, 'passEnv'],
  ['speaks another version', { version: 2 }, {}, 'as an ACP agent'],
  ['does not speak it', {}, { command: ['sh', '-c', 'echo usage; exit 2'] }, 'as an ACP agent'],
  ['is not installed', {}, { command: ['no-such-agent'] }, 'Install no-such-agent'],
  ['offers no choice of model', {}, { model: 'wanted' }, 'Take its "model" out'],
  ['keeps its own model', { model: 'own', keepsModel: true }, { model: 'wanted' }, 'Take its "model" out'],
])('one that %s gets no code, and the report says what to do', async (_, script, own, suggestion) => {
  const box = withAgent(script, own);
  const report = await box.lapping(RUN);
  expect(report.verdict).toBe('incomplete');
  expect(report.obstacles[0].suggestion).toContain(suggestion);
  expect(box.calls('prompt')).toEqual([]);
});

test('the model in the settings is the one that it is switched to', async () => {
  expect(stageOf(await withAgent({ model: 'own' }, { model: 'wanted' }).lapping(RUN)).model).toBe('wanted');
});

test.each(['an answer', 'a time-out', 'Ctrl-C'])('%s leaves none of its processes running', async (ending) => {
  const reviewer = [{ daemon: true }, { hang: ending !== 'an answer' }];
  const box = withAgent({ reviewer }, {}, ending === 'a time-out' ? { timeoutSeconds: 15 } : {});
  const child = box.spawn(['--format', 'json', ...RUN]);
  await vi.waitFor(() => expect(box.calls('reviewer')).toHaveLength(1), 60_000);
  if (ending === 'Ctrl-C') child.kill('SIGINT');
  const { verdict } = JSON.parse((await child).stdout);
  expect(verdict).toBe({ 'an answer': 'pass', 'a time-out': 'incomplete', 'Ctrl-C': 'paused' }[ending]);
  expect(box.calls('reviewer')[0].pids.filter(isRunning)).toEqual([]);
});

test("a repository's ACP agent needs trust, and a protocol needs a command", async () => {
  const box = withAgent({});
  const command = ['node', AGENT, join(box.directory, 'script.json')];
  box.userSettings({});
  box.write({ '.lapping.jsonc': JSON.stringify({ agents: { x: { command, protocol: 'acp' } }, stages: ['x'] }) });
  expect(JSON.stringify(await box.lapping(RUN))).toContain('--trust');
  expect(box.calls()).toEqual([]);
  expect((await box.lapping([...RUN, '--trust'])).verdict).toBe('pass');

  box.userSettings({ agents: { codex: { protocol: 'acp' } } });
  expect(JSON.stringify(await box.lapping(RUN))).toMatch(/agents.codex.protocol.*command/);
});
