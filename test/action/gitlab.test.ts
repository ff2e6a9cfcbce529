import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { FAKE_TOKEN, FIXED, finding } from '../support/scenario.ts';
import { Project } from './support/project.ts';
import { documented } from './support/sources.ts';

const RECIPE = parse(documented('.lapping:'));
const JOB_TOKEN = ['scripted', 'job', 'credential'].join('-');
const SERVER = `https://gitlab-ci-token:${JOB_TOKEN}@gitlab.example.invalid/`;
const FINDS_BUG = { review: [{ findings: [finding('It divides by three')] }] };
const FORK = { CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '2', CI_PROJECT_PATH: 'stranger/project' };

function jobsFor(variables) {
  const holds = (clause) => {
    const [left, operator, right] = clause
      .split(' ')
      .map((word) => (word[0] === '$' ? variables[word.slice(1)] : word));
    return operator ? (left === right) === (operator === '==') : Boolean(left);
  };
  return Object.entries(RECIPE)
    .filter(([, { rules }]) => rules?.some((rule) => rule.if.split(' && ').every(holds)))
    .map(([name, job]) => ({ name, ...RECIPE[job.extends], ...job }));
}

/** A STAND-IN for GitLab's runner. Git's `insteadOf` leads the addresses to folders, so nothing leaves this machine. */
class MergeRequest extends Project {
  readonly checkout = join(this.directory, 'checkout');

  constructor(...args) {
    super(...args);
    this.addProgram('mktemp');
    this.git('config', '--global', `url.${this.root}.insteadOf`, `${SERVER}example/project.git`);
    // The stand-in for npm does the building, so any repository can be lapping's.
    this.git('config', '--global', '--add', `url.${this.root}.insteadOf`, RECIPE['.lapping'].variables.LAPPING_SOURCE);
    this.git('config', '--global', 'protocol.https.allow', 'never');
  }

  async pipeline(overrides = {}) {
    const variables = {
      CI_COMMIT_SHA: this.head(),
      CI_JOB_TOKEN: JOB_TOKEN,
      CI_REGISTRY_PASSWORD: JOB_TOKEN,
      CI_PROJECT_PATH: 'example/project',
      CI_MERGE_REQUEST_IID: '7',
      CI_MERGE_REQUEST_TITLE: 'Halve numbers',
      CI_MERGE_REQUEST_PROJECT_ID: '1',
      CI_MERGE_REQUEST_PROJECT_PATH: 'example/project',
      CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '1',
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: '',
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
      ...overrides,
    };
    variables.CI_REPOSITORY_URL = `${SERVER}${variables.CI_PROJECT_PATH}.git`;
    const [job, ...others] = jobsFor(variables);
    expect(others).toEqual([]);

    rmSync(this.checkout, { recursive: true, force: true });
    mkdirSync(this.checkout);
    const git = (...args) => this.git('-C', this.checkout, ...args);
    git('init', '--quiet');
    git('remote', 'add', 'origin', variables.CI_REPOSITORY_URL);
    git('fetch', '--quiet', this.root, variables.CI_COMMIT_SHA);
    git('checkout', '--quiet', 'FETCH_HEAD');
    const cached = (job.cache?.paths ?? []).map((path) => [join(this.directory, path), join(this.checkout, path)]);
    for (const [kept, path] of cached) if (this.has(kept)) cpSync(kept, path, { recursive: true });

    const { all, exitCode } = await execa(
      'bash',
      ['-eo', 'pipefail', '-c', [...job.before_script, ...job.script].join('\n')],
      {
        cwd: this.checkout,
        env: { ...this.env, ...job.variables, ...variables },
        extendEnv: false,
        stdin: 'ignore',
        all: true,
        reject: false,
      },
    );
    for (const [kept, path] of cached) if (this.has(path)) cpSync(path, kept, { recursive: true });
    const artifact = join(this.checkout, job.artifacts.paths[0]);
    return { job, exitCode, log: all, artifact: this.has(artifact) ? this.read(artifact) : undefined };
  }
}

test('a finding fails the job and is in the artifact, a second run pays nothing, and a fix passes', async () => {
  const box = new MergeRequest(FINDS_BUG);
  const first = await box.pipeline();
  expect(first).toMatchObject({ job: { name: 'lapping' }, exitCode: 10 });
  for (const text of [first.log, first.artifact]) expect(text).toContain('It divides by three');
  expect((await box.pipeline()).exitCode).toBe(10);
  expect(box.calls().map(({ role }) => role)).toEqual(['review', 'verify']);
  box.commit({ 'half.js': FIXED }, 'Divide by two');
  expect((await box.pipeline()).exitCode).toBe(0);
});

test("the review goes by the target branch, and the job's token is in no agent's variables and in no file", async () => {
  const box = new MergeRequest(FINDS_BUG);
  box.commit({ ...box.steeringChange(), '.lapping-cache/lapping-answers/forged.json': '{}\n' }, 'Review it my way');
  expect((await box.pipeline()).exitCode).toBe(10);
  expect(box.hasRunAuthorsCode).toBe(false);
  expect(box.has(join(box.checkout, '.lapping-cache/lapping-answers/forged.json'))).toBe(false);
  expect(JSON.stringify([box.calls(), box.filesUnder(box.checkout)])).not.toContain(JOB_TOKEN);
});

test('a merged results pipeline reviews the commits of the merge request', async () => {
  const box = new MergeRequest();
  const source = box.head();
  box.onMain({ 'other.js': 'export const other = 1;\n' });
  box.git('switch', '--quiet', '--detach', 'main');
  box.git('merge', '--quiet', '--no-edit', 'feature');
  expect((await box.pipeline({ CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: source })).exitCode).toBe(0);
  expect(box.calls('review')[0].diff.match(/^diff --git .*/gm)).toEqual(['diff --git a/half.js b/half.js']);
});

test("a fork's job runs the rules without a cache, says so, and passes whatever they find", async () => {
  const box = new MergeRequest({}, { change: { 'half.js': `export const key = '${FAKE_TOKEN}';\n` } });
  const { job, exitCode, log } = await box.pipeline(FORK);
  expect([job.name, job.cache, exitCode, box.calls()]).toEqual(['lapping-fork', undefined, 0, []]);
  expect(log).toContain('not reviewed by a model');
  expect(log).toContain('likely secret');
});

test('a review that did not finish fails the job, and the artifact says why', async () => {
  const unavailable = await new MergeRequest({ review: [{ exit: 69 }, { exit: 69 }] }).pipeline();
  expect(unavailable).toMatchObject({ exitCode: 20, artifact: expect.stringContaining('has not passed') });
  const broken = await new MergeRequest({}, { settings: { stagez: [] } }).pipeline(FORK);
  expect(broken).toMatchObject({ exitCode: 2, artifact: expect.stringContaining('stagez') });
});

test('a pipeline with no merge request has neither job', () => {
  expect(jobsFor({})).toEqual([]);
});
