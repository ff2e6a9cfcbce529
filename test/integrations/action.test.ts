import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { findProgram, pickVariables } from '../../src/process/environment.ts';
import { PullRequest, reportOf } from '../action/support/project.ts';
import { ACTION, copyAction, documented, PROJECT } from '../action/support/sources.ts';
import { Sandbox } from '../support/sandbox.ts';

const EXAMPLE = documented('name: lapping');
/** actionlint reads the inputs and outputs of a local action only. */
const WITH_LOCAL_ACTION = EXAMPLE.replace('uses: OWNER/lapping@main', 'uses: ./');

function required(name) {
  const program = findProgram(name);
  if (!program) throw new Error(`${name} is not on PATH. conda-forge has it: micromamba create -c conda-forge ${name}`);
  return program;
}

/** The real actionlint, which has the real ShellCheck read each script. It gives what they object to. */
async function actionlint(workflow) {
  const box = new Sandbox();
  copyAction(box.root);
  box.write({ '.github/workflows/lapping.yml': workflow });
  const args = ['-shellcheck', required('shellcheck'), '-pyflakes=', '-format', '{{json .}}'];
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const { stdout, exitCode } = await execa(required('actionlint'), args, options);
  const problems = JSON.parse(stdout).map(({ message }) => message);
  expect(exitCode).toBe(problems.length > 0 ? 1 : 0);
  return problems;
}

/** actionlint reads no composite action's steps, so they are put into a workflow with the same inputs and outputs. */
function asWorkflow({ inputs, outputs, runs }) {
  const each = (object, value) => Object.fromEntries(Object.keys(object).map((name) => [name, value(object[name])]));
  return stringify(
    {
      on: { workflow_call: { inputs: each(inputs, () => ({ type: 'string' })) } },
      jobs: { action: { 'runs-on': 'ubuntu-latest', outputs: each(outputs, ({ value }) => value), steps: runs.steps } },
    },
    { lineWidth: 0 },
  );
}

function broken(text, from, to) {
  expect(text).toContain(from);
  return text.replace(from, () => to);
}

test('actionlint accepts the documented workflow as it is shown, and against the local action', async () => {
  expect(await actionlint(EXAMPLE)).toEqual([]);
  expect(WITH_LOCAL_ACTION).not.toBe(EXAMPLE);
  expect(await actionlint(WITH_LOCAL_ACTION)).toEqual([]);
  expect(await actionlint(broken(WITH_LOCAL_ACTION, 'fail-on:', 'fail-at:'))).toEqual([
    expect.stringContaining('input "fail-at" is not defined'),
  ]);
});

test('actionlint accepts the documented step that reads an output', async () => {
  const workflow = parse(WITH_LOCAL_ACTION);
  const { steps } = workflow.jobs.review;
  steps.at(-1).id = 'lapping';
  steps.push(...parse(documented('- if:')));
  expect(await actionlint(stringify(workflow))).toEqual([]);
  expect(await actionlint(broken(stringify(workflow), 'outputs.verdict', 'outputs.result'))).toEqual([
    expect.stringContaining('property "result" is not defined'),
  ]);
});

test("actionlint accepts the action's own steps", async () => {
  expect(await actionlint(asWorkflow(ACTION))).toEqual([]);
});

test.each([
  ['an unknown input', 'inputs.fail-on', 'inputs.fail-at', 'property "fail-at" is not defined'],
  ['an unknown step', 'steps.upload.outcome', 'steps.sarif.outcome', 'property "sarif" is not defined'],
  ['an unquoted variable', 'cd "$GITHUB_ACTION_PATH"', 'cd $GITHUB_ACTION_PATH/$HOME', 'SC2086'],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is an expression of GitHub's
  ["the author's text in a script", 'npm run build', 'echo "${{ github.event.pull_request.title }}"', 'untrusted'],
])('actionlint would notice %s there', async (_, from, to, words) => {
  expect(await actionlint(broken(asWorkflow(ACTION), from, to))).toContainEqual(expect.stringContaining(words));
});

test.each(['lapping', 'lapping-fork'])("ShellCheck accepts the script of GitLab's job %s", async (name) => {
  const recipe = parse(documented('.lapping:'));
  const input = [...recipe['.lapping'].before_script, ...recipe[name].script].join('\n');
  // SC2164 asks for what the runner's `set -e` does, and SC2153 takes GitLab's variables for misspellings.
  const args = ['--shell=sh', '--exclude=SC2164,SC2153', '-'];
  const { stdout, exitCode } = await execa(required('shellcheck'), args, { input, reject: false });
  expect([stdout, exitCode]).toEqual(['', 0]);
});

test('the action builds itself from its sources with the real npm, and that build parses code', async () => {
  const lines = '    total += 1\n'.repeat(60);
  const box = new PullRequest({}, { change: { 'long.py': `def count(total):\n${lines}    return total\n` } });
  rmSync(join(box.bin, 'npm'));
  box.addProgram('npm', required('npm'));
  const setUp = ({ action }) => {
    const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: PROJECT, encoding: 'utf8' }).split('\0');
    for (const file of tracked.filter(Boolean)) cpSync(join(PROJECT, file), join(action, file));
  };
  // No more of this machine than reaching its registry takes.
  const env = pickVariables((name) => /^((https?|no)_proxy|node_extra_ca_certs)$/i.test(name));
  for (const key of ['registry', 'cache', 'cafile']) {
    const value = execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
    if (value !== 'null') env[`npm_config_${key}`] = value;
  }
  const job = await box.job({ setUp, env: { ...env, NODE_ENV: 'production' } });
  expect(job.outputs, job.log).toMatchObject({ verdict: 'pass', 'reviewed-by': 'model' });
  expect(reportOf(job).findings).toMatchObject([{ rule: 'large-function', file: 'long.py' }]);
});
