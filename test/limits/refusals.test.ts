import { execFileSync, spawn } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fixing, RUN, uncommitted } from '../support/scenario.ts';
import { MB } from './support/large-change.mjs';
import { allowSlowCleanUp, MEMORY_LIMIT_MB, measured, supportFile } from './support/measured.ts';

async function expectRefusal(box, args, message, suggestion) {
  const report = await measured(box, args);
  expect(report).toMatchObject({ verdict: 'error', exitCode: 2 });
  expect(report.error.message).toMatch(message);
  expect(report.error.suggestion).toMatch(suggestion);
  expect(report.peakMegabytes).toBeLessThan(MEMORY_LIMIT_MB);
  expect(box.calls()).toEqual([]);
}

function copies(count, content, folder = 'many') {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/${index}.js`, content]));
}

/** It takes no room on disk. */
function hugeFile(box, name) {
  box.write({ [name]: '' });
  truncateSync(box.path(name), 3000 * MB);
  return box.path(name);
}

function onBranch(box) {
  box.git('config', 'gc.auto', '0');
  box.git('config', 'core.compression', '1');
  box.git('switch', '--quiet', '--create', 'feature');
  return box;
}

describe('a change', () => {
  test('of too many files is refused, committed or not', async () => {
    const box = allowSlowCleanUp(onBranch(uncommitted()));
    box.write(copies(10_000, ''));
    await expectRefusal(box, RUN, /10001 files.*the limit is 10000/, '--exclude');
    box.commit({}, 'Add many files');
    await expectRefusal(box, RUN, /10001 files.*the limit is 10000/, '--base');
  }, 180_000);

  test('with gigabytes uncommitted is refused before they are stored', async () => {
    const box = uncommitted();
    hugeFile(box, 'dump.sql');
    await expectRefusal(box, RUN, /the limit is 100 MB. The largest is dump.sql/, '.gitignore');
  });

  test('that is committed is refused for its diff, or for the text around a small diff', async () => {
    const box = onBranch(uncommitted());
    const text = `${'// a long comment'.repeat(60)}\n`.repeat(15_000);
    box.commit(copies(9, text), 'Add long files');
    await expectRefusal(box, RUN, 'The diff is larger than the limit of 100 MB', '--exclude');
    box.commit(copies(9, `${text}more();\n`), 'Add a line to each');
    await expectRefusal(box, [...RUN, '--base', 'HEAD~'], /old and new versions.*limit of 256 MB/, '--exclude');
  }, 180_000);

  test('that replaces or deletes source too large to review is incomplete', async () => {
    const huge = 'code();\n'.repeat(2.1 * MB);
    const box = uncommitted({}, { files: { 'replaced.js': huge, 'deleted.js': huge } });
    box.write({ 'replaced.js': 'small();\n', 'deleted.js': null });
    expect(await box.lapping(RUN)).toMatchObject({
      verdict: 'incomplete',
      commits: [],
      skippedFiles: ['deleted.js', 'replaced.js'].map((path) => ({ path, reason: 'oversized' })),
    });
  });

  test('is not taken past a limit by a fix', async () => {
    const box = allowSlowCleanUp(uncommitted(fixing({ write: copies(10_000, '', 'test') })));
    expect((await box.lapping([...RUN, '--on-stretch', 'widen'])).findings).toMatchObject([
      { outcome: 'open', reason: expect.stringContaining('past the limit of 10000 files') },
    ]);
    expect(box.status()).toBe(' M half.js');
  }, 180_000);
});

test("an agent's output past a limit, or built to exhaust memory just under one, fails its round", async () => {
  const reasons = {
    bytes: 'more than 64 MB',
    arrays: 'limit of 200000 JSON values',
    nesting: 'limit of 200000 JSON values',
    'line-ends': 'limit of 8 MB',
    'one-string': 'limit of 8 MB',
    'wide-lines': 'limit of 8 MB',
    events: 'limit of 24 MB',
    values: 'limit of 100000 JSON values',
    findings: 'limit of 2000',
  };
  const box = uncommitted();
  const names = Object.keys(reasons);
  const agents = names.map((name) => [name, { command: ['node', supportFile('flooding-agent.mjs'), name] }]);
  box.userSettings({ agents: Object.fromEntries(agents), stages: names });
  const report = await measured(box, RUN);
  expect(report).toMatchObject({ verdict: 'incomplete', commits: [] });
  expect(report.stages).toMatchObject(
    names.map((name) => ({ name, status: 'failed', reason: expect.stringContaining(reasons[name]) })),
  );
  expect(JSON.stringify(report)).toContain('Review the change in parts');
  expect(report.peakMegabytes).toBeLessThan(MEMORY_LIMIT_MB);
}, 180_000);

describe.each([
  ['contract', (_, file) => ['--contract', file]],
  ['settings file', (_, file) => [...RUN, '--config', file]],
  [
    'prompt file',
    (box, file) => {
      box.write({ '.lapping.jsonc': JSON.stringify({ prompts: file, checks: ['true'] }) });
      return [...RUN, '--trust'];
    },
  ],
])('a %s', (what, argumentsFor) => {
  test('that is huge, a device or an endless pipe is refused unread', async () => {
    const box = uncommitted();
    const [link, pipe] = [join(box.directory, 'link'), join(box.directory, 'pipe')];
    symlinkSync(hugeFile(box, join(box.directory, 'huge')), link);
    await expectRefusal(box, argumentsFor(box, link), `${what} ${link} is larger than the limit of 1 MB`, 'shorten');
    await expectRefusal(box, argumentsFor(box, '/dev/zero'), 'it is not a file', `names your ${what}`);
    writeToPipe(pipe, 'cat /dev/zero');
    await expectRefusal(box, argumentsFor(box, pipe), 'larger than the limit of 1 MB', 'shorten');
  });
});

function writeToPipe(pipe, command) {
  execFileSync('mkfifo', [pipe]);
  const writer = spawn('sh', ['-c', `exec ${command} > "$0"`, pipe], { stdio: 'ignore' });
  onTestFinished(() => void writer.kill());
}

test('a pipe is read when it has a writer, and given up on when it has none', async () => {
  const box = uncommitted();
  const pipe = join(box.directory, 'pipe');
  writeToPipe(pipe, `sh -c 'printf "## Goal\\n"; sleep 0.2; printf "Halve numbers"'`);
  expect((await box.spawn(['contract', '--contract', pipe])).stdout).toContain('Halve numbers');
  await expectRefusal(box, ['--contract', pipe], 'a pipe that nothing writes to', 'names your contract');
});

test('settings and contracts under 1 MB that would exhaust the stack or the memory are refused', async () => {
  const box = uncommitted();
  const file = join(box.directory, 'input');
  for (const [flag, text, message] of [
    ['--config', '['.repeat(MB), 'limit of 1000 lists and objects'],
    ['--config', `{"private":[${'1,'.repeat(500_000)}]}`, 'limit of 50000 JSON tokens'],
    ['--contract', `# Goal\nHalve\n# In scope\n${'- a*\n'.repeat(200_000)}`, 'limit of 20000 lines'],
    ['--contract', `# Goal\nHalve\n# In scope\n- ${'a*, '.repeat(200_000)}b/`, 'limit of 20000 paths'],
    ['--contract', `# Goal\nHalve\n# Non-goals\n- ${'a('.repeat(500_000)}`, 'limit of 1000 characters'],
  ]) {
    box.write({ [file]: text });
    await expectRefusal(box, [flag, file], message, 'globs');
  }
});
