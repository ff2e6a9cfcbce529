import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIXED, RUN, uncommitted } from '../support/scenario.ts';
import { DISK_KIND, putOnSmallDisk } from './support/small-disk.ts';

/** Partly staged, so that a change to the index shows too. */
function partlyStaged() {
  const box = uncommitted();
  box.git('add', 'half.js');
  box.write({ 'half.js': FIXED });
  return box;
}

function stateOf(box) {
  return [
    box.head(),
    box.git('ls-files', '--stage'),
    box.git('--no-optional-locks', 'status', '--porcelain'),
    box.read('half.js'),
  ];
}

// From no room at all to enough for a part of the run: the journal, the freeze, the copy, the materials, the call.
test.each([
  ['git directory', (box) => box.path('.git'), [0, 4, 12, 24, 40], RUN],
  ['temporary directory', (box) => box.tmp, [0, 8, 16, 32, 44], ['resume']],
])(
  `a full %s (${DISK_KIND}) is a clear error that changes nothing`,
  async (_, folderOf, levels, wayOn) => {
    const box = partlyStaged();
    const leaveFree = await putOnSmallDisk(box, folderOf(box));
    const before = stateOf(box);
    for (const kilobytes of levels) {
      leaveFree(kilobytes);
      const { verdict, exitCode, error } = await box.lapping(RUN);
      expect({ kilobytes, verdict, exitCode }).toEqual({ kilobytes, verdict: 'error', exitCode: 2 });
      expect(error.suggestion).toContain('Free some disk space');
      expect(stateOf(box)).toEqual(before);
    }
    leaveFree();
    expect((await box.lapping(wayOn)).verdict).toBe('pass');
    expect(`${box.git('show', 'HEAD:half.js')}\n`).toBe(FIXED);
    expect(box.status()).toBe('');
  },
  120_000,
);

// Permissions would not stop root, as whom the tests may run.
test.each([
  ['a file', (box) => join(box.home, '.gitconfig')],
  ['a folder that takes no new entry', () => (process.platform === 'linux' ? '/proc' : '/dev')],
])('a temporary directory that is %s is a clear error that changes nothing', async (_, pathOf) => {
  const box = partlyStaged();
  const before = stateOf(box);
  const report = await box.lapping(RUN, { env: { TMPDIR: pathOf(box) } });
  expect(report).toMatchObject({
    exitCode: 2,
    error: { message: expect.stringContaining(pathOf(box)), suggestion: expect.stringContaining('TMPDIR') },
  });
  expect(stateOf(box)).toEqual(before);
  expect((await box.lapping(RUN)).verdict).toBe('pass');
});
