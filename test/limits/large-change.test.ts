import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { Sandbox } from '../support/sandbox.ts';
import { BUG, largeChange, MB, MENDED } from './support/large-change.mjs';
import { allowSlowCleanUp, supportFile } from './support/measured.ts';

const RUN = ['--goal', 'Add statements', '-m', 'Add statements'];

function start(size) {
  const { before, after } = largeChange(size);
  const box = allowSlowCleanUp(new Sandbox(before));
  const log = join(box.directory, 'calls.jsonl');
  box.userSettings({
    agents: { scripted: { command: ['node', supportFile('bug-agent.mjs'), log] } },
    stages: ['rules', 'scripted'],
    // In one part, which is the most that one call can have to carry.
    maxReviewBytes: 100 * MB,
  });
  box.git('config', 'gc.auto', '0');
  box.git('switch', '--quiet', '--create', 'statements');
  box.write(after);
  const calls = () =>
    box
      .read(log)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { box, after, calls };
}

/** Puts a git on the sandbox's PATH that counts how often it is started. */
function countGitProcesses(box) {
  const [git, tally] = [join(box.bin, 'git'), join(box.directory, 'git-tally')];
  box.write({ [git]: null });
  box.write({ [git]: `#!/bin/sh\nprintf . >> '${tally}'\nexec '${findProgram('git')}' "$@"\n` }, 0o755);
  return () => box.read(tally).length;
}

function expectMended(box, after) {
  const wrong = Object.keys(after).filter((path) => box.read(path) !== after[path].replaceAll(BUG, MENDED));
  expect(wrong).toEqual([]);
  expect(box.status()).toBe('');
}

test('5,000 files with 50 MB of diff are reviewed whole, and 1,000 findings verified, fixed and committed', async () => {
  const { box, after, calls } = start({ files: 5000, megabytes: 50, bugs: 1000, buggyBytes: 100 });
  const gitProcesses = countGitProcesses(box);
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'pass', mode: 'pre-commit', truncated: false, skippedFiles: [] });
  expect(report.summary.filesReviewed).toBe(5000);
  expect(report.findings.filter(({ outcome }) => outcome === 'fixed')).toHaveLength(1000);
  expect(report.commits).toHaveLength(1);
  expect(gitProcesses()).toBeLessThan(500);

  const all = { findings: 1000, attached: 1000 };
  expect(calls()).toMatchObject([
    { role: 'review', files: 5000, patches: 5000 },
    { role: 'verify', ...all },
    { role: 'fix', ...all },
    { role: 'review', patches: 5000, ...all },
  ]);
  expect(calls()[0].diffBytes).toBeGreaterThan(50 * MB);
  for (const { promptBytes } of calls()) expect(promptBytes).toBeLessThan(50_000);
  expectMended(box, after);
}, 600_000);

test('committed source files of several megabytes are reviewed whole and fixed', async () => {
  const { box, after, calls } = start({ files: 2, megabytes: 5, bugs: 100 });
  box.commit({}, 'Add statements');
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'pass', mode: 'post-commit', truncated: false, skippedFiles: [] });
  expect(calls()[0].diffBytes).toBeGreaterThan(5 * MB);
  expectMended(box, after);
}, 180_000);
