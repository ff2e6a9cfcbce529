import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FAKE_TOKEN, finding } from '../support/scenario.ts';
import { headingOf, PullRequest, reportOf } from './support/project.ts';
import { BASIC, TOKEN } from './support/scripted-github.ts';
import { ACTION } from './support/sources.ts';

const FORK = { from: 'stranger/project' };
const DEPENDABOT = { fields: { user: { login: 'dependabot[bot]' } }, env: { GITHUB_ACTOR: 'dependabot[bot]' } };

test("the settings, the agent's script and what it imports are the base's, though the workspace has the author's", async () => {
  const box = new PullRequest({ review: [{ findings: [finding('It divides by three')] }] });
  box.commit(box.steeringChange(), 'Review it my way');
  const job = await box.job({ setUp: ({ workspace }) => box.git('clone', '--quiet', box.root, workspace) });
  expect(box.hasRunAuthorsCode).toBe(false);
  expect(reportOf(job)).toMatchObject({ verdict: 'findings', skippedFiles: [] });
  expect(job.summary).toContain('It divides by three');
  expect(job.summary).toContain('This pull request changes `.lapping.jsonc`');
});

test('the prompts are those that the base has now, not at the fork point or in the pull request', async () => {
  const box = new PullRequest();
  const prompts = (words) => `## review\n\n${words}\n`;
  box.commit({ 'prompts.md': prompts('Words of the author') }, 'Add prompts');
  const settings = JSON.stringify({ ...box.settings, prompts: 'prompts.md' });
  box.onMain({ '.lapping.jsonc': settings, 'prompts.md': prompts('Words of the base') });
  await box.job();
  expect(box.calls('review')[0].prompt).toContain('Words of the base');
  expect(box.calls('review')[0].prompt).not.toContain('Words of the author');
});

test.each([
  [['sh', '-c', 'node own.mjs']],
  [['npm', 'run', 'review']],
  [['node', '--import=./own.mjs', 'tools/agent.mjs']],
  [['node', 'own.mjs']],
])("the base's command %j is refused, since it would find the author's code", async (command) => {
  const box = new PullRequest({}, { settings: { agents: { one: { command } } } });
  box.commit(box.steeringChange(), 'Review it my way');
  const job = await box.job();
  expect(job).toMatchObject({ isGreen: false, errors: [expect.stringContaining('could take its code from')] });
  expect(box.hasRunAuthorsCode).toBe(false);
});

test('such a command is no obstacle where no review would start it', async () => {
  const box = new PullRequest();
  const agents = { ...box.settings.agents, two: { command: ['npx', 'builder'] } };
  box.onMain({ '.lapping.jsonc': JSON.stringify({ ...box.settings, agents, builder: 'two' }) });
  expect((await box.job()).outputs.verdict).toBe('pass');
  box.onMain({ '.lapping.jsonc': JSON.stringify({ ...box.settings, agents, verifier: 'two' }) });
  expect((await box.job(FORK)).outputs.verdict).toBe('pass');
});

test("an agent gets its key, but no token of GitHub's in a variable or a file", async () => {
  const box = new PullRequest();
  const held = { GITHUB_TOKEN: TOKEN, ADDRESS: `https://x:${TOKEN}@example.invalid`, HEADER: `basic ${BASIC}` };
  const others = { GH_TOKEN: 'another', ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'another' };
  const job = await box.job({ env: { ...held, ...others, REVIEWER_KEY: 'for the agent' } });
  const { env } = box.calls('review')[0];
  expect(env.REVIEWER_KEY).toBe('for the agent');
  for (const name of [...Object.keys({ ...held, ...others }), 'GITHUB_ENV', 'GITHUB_OUTPUT'])
    expect(env).not.toHaveProperty(name);
  const everything = JSON.stringify([env, job, [box.runner, box.home, box.tmp].map((each) => box.filesUnder(each))]);
  for (const form of [TOKEN, BASIC]) expect(everything).not.toContain(form);
});

test("the author's and the model's words stay text", async () => {
  const command = '::add-mask::forged';
  const box = new PullRequest({ review: [{ findings: [finding(`Wrong\n${command}`)], stderr: command }] });
  const title = `--stages=rules $(touch ${join(box.directory, 'ran')})\n${command}`;
  const job = await box.job({ fields: { title, body: '<!-- a template -->Because @someone\0 asked' } });
  expect(box.calls('review')[0].contract.goal).toBe(`${title}\n\nBecause @someone asked`);
  expect(box.hasRunAuthorsCode).toBe(false);
  expect(new Set(job.commands.map(({ name }) => name))).toEqual(new Set(['notice', 'error']));
  expect(ACTION.runs.steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test.each([
  ['a fork', FORK],
  ['a fork that was deleted', { from: null }],
  ['a fork, on pull_request_target', { ...FORK, eventName: 'pull_request_target' }],
  ['Dependabot', DEPENDABOT],
])('from %s only the rules run, the job is green, and it says so without a comment', async (_, origin) => {
  const box = new PullRequest({}, { change: { 'half.js': `${BUGGY}console.log(half(4));\n` } });
  box.commit(box.steeringChange(), 'Review it my way');
  box.github.failing = { POST: 403 };
  const job = await box.job(origin);
  expect(job).toMatchObject({ isGreen: true, used: [], outputs: { verdict: 'pass', 'reviewed-by': 'rules' } });
  expect(headingOf(job.summary)).toBe('lapping: not reviewed by a model (rules: pass)');
  expect(job.commands[0]).toMatchObject({
    name: 'warning',
    message: expect.stringContaining('not reviewed by a model'),
  });
  expect(job.warnings.at(-1)).toContain('can only read');
  expect(reportOf(job).findings).toMatchObject([{ rule: 'no-console-log' }]);
  expect([box.calls(), box.hasRunAuthorsCode]).toEqual([[], false]);
});

test("a fork's leaked secret is an error annotation and the verdict, and leaves the job green", async () => {
  const box = new PullRequest({}, { change: { 'half.js': `export const key = '${FAKE_TOKEN}';\n` } });
  const job = await box.job(FORK);
  expect(job).toMatchObject({ isGreen: true, outputs: { verdict: 'findings' } });
  expect(headingOf(job.summary)).toBe('lapping: not reviewed by a model (rules: findings)');
  expect(job.commands).toContainEqual(
    expect.objectContaining({ name: 'error', properties: expect.stringMatching(/file=half.js.*hardcoded-secret/) }),
  );
});

test("Dependabot's change of a lock file is green, and is not once a person has pushed", async () => {
  const box = new PullRequest({}, { change: { 'package-lock.json': '{}\n' } });
  const job = await box.job(DEPENDABOT);
  expect(job).toMatchObject({ isGreen: true, outputs: { verdict: 'incomplete' } });
  expect(job.summary).toContain('not reviewed by a model');
  expect((await box.job({ fields: DEPENDABOT.fields })).isGreen).toBe(false);
});

test("a fork's job is red when not even the rules could run", async () => {
  const job = await new PullRequest({}, { settings: { stagez: [] } }).job(FORK);
  expect(job).toMatchObject({ isGreen: false, outputs: { verdict: 'error' } });
  expect(job.summary).not.toContain('rules ran');
});
