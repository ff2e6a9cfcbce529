import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSarif } from '../support/sarif.ts';
import { BUGGY, FAKE_TOKEN, FIXED, finding } from '../support/scenario.ts';
import { headingOf, PullRequest, reportOf } from './support/project.ts';
import { ACTION, PAGE } from './support/sources.ts';

const FINDS_BUG = { review: [{ findings: [finding('It divides by three')] }] };

test('a finding turns the job red and reaches every channel, a second run pays nothing, and a fix turns it green', async () => {
  const box = new PullRequest(FINDS_BUG);
  const first = await box.job();
  expect(first).toMatchObject({
    isGreen: false,
    warnings: [],
    outputs: { verdict: 'findings', 'reviewed-by': 'model' },
  });
  expect(first.commands).toContainEqual({
    name: 'error',
    properties: expect.stringContaining('file=half.js,line=1'),
    message: expect.stringContaining('It divides by three'),
  });
  expect(headingOf(first.summary)).toBe('lapping: findings');
  expect(first.summary).toContain('It divides by three');
  expect(first.summary).toContain(`For commit ${box.head()}`);
  expect(box.github.comments.map(({ body }) => body)).toEqual([first.summary]);
  expect(box.standIns.uploads).toMatchObject([{ ref: 'refs/pull/7/head', commit: box.head() }]);
  expect(readSarif(box.standIns.uploads[0].text).results).toHaveLength(1);
  expect(readdirSync(first.outputs.reports).sort()).toEqual([
    'report.html',
    'report.json',
    'report.md',
    'report.sarif',
  ]);
  expect(box.calls().map(({ role }) => role)).toEqual(['review', 'verify']);

  const again = await box.job();
  expect(again).toMatchObject({ isGreen: false, outputs: { verdict: 'findings', 'reviewed-by': 'model' } });
  expect(box.calls()).toHaveLength(2);

  box.commit({ 'half.js': FIXED }, 'Divide by two');
  const fixed = await box.job();
  expect(fixed).toMatchObject({ isGreen: true, errors: [], warnings: [], outputs: { verdict: 'pass' } });
  expect(headingOf(fixed.summary)).toBe('lapping: pass');
  expect(box.github.comments.map(({ body }) => body)).toEqual([fixed.summary]);
  expect(readSarif(box.standIns.uploads.at(-1).text).results).toEqual([]);
  expect(box.standIns.caches).toHaveLength(2);
});

test('a finding below fail-on is shown and leaves the job green', async () => {
  const job = await new PullRequest(FINDS_BUG).job({ inputs: { 'fail-on': 'critical' } });
  expect(job.isGreen).toBe(true);
  expect(job.summary).toContain('It divides by three');
});

test('the input stages replaces the settings, and a pass with no model says so', async () => {
  const box = new PullRequest(FINDS_BUG);
  const job = await box.job({ inputs: { stages: 'rules' } });
  expect(job).toMatchObject({ isGreen: true, outputs: { 'reviewed-by': 'rules' } });
  expect(headingOf(job.summary)).toBe('lapping: not reviewed by a model (rules: pass)');
  expect(box.calls()).toEqual([]);
});

test.each([
  ['incomplete', 'a reviewer that is unavailable', { review: [{ exit: 69 }, { exit: 69 }] }, {}],
  ['incomplete', 'no reviewer installed', {}, { settings: { agents: undefined, stages: undefined } }],
  ['paused', 'a usage limit', { review: [{ exit: 75 }, { exit: 75 }] }, {}],
  ['mutated', 'a reviewer that writes', { review: [{ write: { 'half.js': FIXED } }] }, {}],
  ['error', 'broken settings', {}, { settings: { stagez: [] } }],
])('the job is red and says %s after %s', async (verdict, _, script, options) => {
  const box = new PullRequest(script, options);
  const job = await box.job();
  expect(job).toMatchObject({ isGreen: false, outputs: { verdict } });
  expect(headingOf(box.github.comments[0].body)).toBe(`lapping: ${verdict}`);
  expect(job.summary).toContain('the change has not passed');
  expect(job.summary).not.toMatch(/no findings/i);
  expect(job.errors).not.toEqual([]);
  expect(box.standIns.uploads).toEqual([]);
});

test('what a paused review paid for is kept for the next run', async () => {
  const box = new PullRequest(FINDS_BUG, { settings: { budget: { calls: 1 } } });
  expect((await box.job()).outputs.verdict).toBe('paused');
  expect((await box.job()).outputs.verdict).toBe('findings');
  expect(box.calls().map(({ role }) => role)).toEqual(['review', 'verify']);
});

test('a leaked secret is red and uploaded, and is shown to no model and in no report', async () => {
  const box = new PullRequest({}, { change: { 'half.js': `${BUGGY}export const key = '${FAKE_TOKEN}';\n` } });
  const job = await box.job();
  expect(job).toMatchObject({ isGreen: false, outputs: { verdict: 'findings' } });
  expect(readSarif(box.standIns.uploads[0].text).results).toMatchObject([{ ruleId: 'hardcoded-secret' }]);
  expect(box.calls()).toEqual([]);
  expect(JSON.stringify([job, box.filesUnder(job.outputs.reports)])).not.toContain(FAKE_TOKEN);
});

test('a build that fails is red, and replaces the comment that said pass', async () => {
  const box = new PullRequest();
  await box.job();
  box.write({ [join(box.bin, 'npm')]: '#!/bin/sh\nexit 1\n' });
  const job = await box.job();
  expect(job).toMatchObject({ isGreen: false, outputs: { verdict: 'error', 'reviewed-by': 'nothing' } });
  expect(box.github.comments.map(({ body }) => headingOf(body))).toEqual(['lapping: error']);
});

test.each([
  [{ inputs: { 'fail-on': 'grave' } }, 'critical, major, minor, nit'],
  [{ inputs: { sarif: 'yes' } }, 'The input sarif is "yes". Set it to true or false.'],
  [{ inputs: { stages: 'rules, two' } }, 'There is no agent "two"'],
  [{ inputs: { token: 'refused' } }, '`contents: read`'],
  [{ eventName: 'push' }, 'the event is push. Run it `on: pull_request`.'],
])('%j is an error that names the next step', async (options, words) => {
  const box = new PullRequest();
  const job = await box.job(options);
  expect(job).toMatchObject({
    isGreen: false,
    errors: [expect.stringContaining(words)],
    outputs: { verdict: 'error' },
  });
  expect(job.summary).toContain(words);
  expect(box.calls()).toEqual([]);
});

test('the fork point is found past the first fetch, and a shallow checkout in the workspace is left alone', async () => {
  const box = new PullRequest();
  box.git('switch', '--quiet', 'main');
  for (let index = 0; index < 40; index++) box.git('commit', '--quiet', '--allow-empty', '--message', `Step ${index}`);
  box.onMain({ 'other.js': 'export const other = 1;\n' });
  const setUp = ({ workspace }) => box.git('clone', '--quiet', '--depth=1', `file://${box.root}`, workspace);
  const job = await box.job({ setUp });
  expect(reportOf(job)).toMatchObject({ verdict: 'pass', base: box.baseAtEvent });
  expect(box.calls('review')[0].diff.match(/^diff --git .*/gm)).toEqual(['diff --git a/half.js b/half.js']);
  expect(box.git('-C', join(box.runner, 'workspace'), 'log', '--all', '--format=%H')).toBe(box.head());
});

test('a job that is run again after the merge still reviews the change', async () => {
  const box = new PullRequest(FINDS_BUG);
  box.git('branch', '--force', 'main', 'feature');
  expect((await box.job()).outputs.verdict).toBe('findings');
});

test('the page lists exactly the inputs and outputs of the action', () => {
  const namesUnder = (title) =>
    [...new RegExp(`^\\| ${title} .*?\n\n`, 'ms').exec(PAGE)[0].matchAll(/^\| `(.+?)`/gm)].map(([, name]) => name);
  expect(namesUnder('input')).toEqual(Object.keys(ACTION.inputs));
  expect(namesUnder('output')).toEqual(Object.keys(ACTION.outputs));
});
