import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FIXED, GOAL } from '../support/scenario.ts';
import { headingOf, PullRequest } from './support/project.ts';

const TRUSTING = { inputs: { 'trust-receipts': true } };

/** Its author has run a real finishing pass, which left the receipts. */
async function finished(options = {}, flags = []) {
  const box = new PullRequest({}, options);
  expect((await box.lapping([...GOAL, '--trust', ...flags])).verdict).toBe('pass');
  expect(box.git('notes', '--ref=lapping', 'list')).toContain(box.head());
  rmSync(join(box.directory, 'calls.jsonl'), { force: true });
  return box;
}

test("receipts spare the model and not the rules, and the comment says that they are the author's claim", async () => {
  const box = await finished({ change: { 'half.js': `${BUGGY}console.log(half(4));\n` } });
  const job = await box.job(TRUSTING);
  expect(job, job.log).toMatchObject({ isGreen: true, outputs: { verdict: 'pass', 'reviewed-by': 'receipts' } });
  expect(headingOf(job.summary)).toBe('lapping: covered by receipts (rules: pass)');
  expect(box.github.comments[0].body).toContain("rests on the author's claim");
  expect((await box.job({ inputs: { ...TRUSTING.inputs, 'fail-on': 'minor' } })).isGreen).toBe(false);
  expect(box.calls()).toEqual([]);
});

test('receipts count only when the workflow asks, and never from a fork', async () => {
  const box = await finished();
  const fork = await box.job({ ...TRUSTING, from: 'stranger/project' });
  expect(fork.outputs['reviewed-by']).toBe('rules');
  expect(box.git('-C', join(box.runner, 'temp/lapping/base'), 'for-each-ref', 'refs/notes')).toBe('');
  expect((await box.job()).outputs['reviewed-by']).toBe('model');
});

test('a commit without a receipt is named, and the model reviews', async () => {
  const box = await finished();
  box.commit({ 'half.js': FIXED }, 'Divide by two');
  const job = await box.job(TRUSTING);
  expect(job.outputs['reviewed-by']).toBe('model');
  expect(job.log).toContain(box.head().slice(0, 7));
});

test("a rebased commit stays covered, though the job's clone lacks the original", async () => {
  const box = await finished();
  box.onMain({ 'other.js': 'export const other = 1;\n' });
  box.git('rebase', '--quiet', 'main');
  const job = await box.job(TRUSTING);
  expect(job.outputs['reviewed-by'], job.log).toBe('receipts');
});

test('a receipt of the rules alone, or none at all, spares no model', async () => {
  const box = await finished({}, ['--stages', 'rules']);
  expect((await box.job(TRUSTING)).outputs['reviewed-by']).toBe('model');
  box.git('update-ref', '-d', 'refs/notes/lapping');
  const job = await box.job(TRUSTING);
  expect(job.outputs['reviewed-by']).toBe('model');
  expect(job.log).toContain('git push origin refs/notes/lapping');
});
