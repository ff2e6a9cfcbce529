import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseRange } from '../../src/git/range.ts';
import { findProgram } from '../../src/process/environment.ts';
import { committed } from '../support/scenario.ts';

const REVIEW = ['review', '--stages', 'rules'];

test.each([
  ['main..topic', 'main', 'topic'],
  ['main...topic', 'main', 'topic'],
  ['v1.2..v1.3', 'v1.2', 'v1.3'],
  ['main..', 'main', 'HEAD'],
  ['main...', 'main', 'HEAD'],
  ['..topic', 'HEAD', 'topic'],
  ['...topic', 'HEAD', 'topic'],
])('the range %s runs from %s to %s', (range, from, to) => {
  expect(parseRange(range)).toEqual({ from, to });
});

test.each(['', '..', '...', 'main', 'v1.2'])('"%s" is not a range', (range) => {
  expect(() => parseRange(range)).toThrow('is not a range');
});

test('two dots and three both review what B did since it left A, and nothing that A did since', async () => {
  const box = committed();
  box.git('switch', '--quiet', 'main');
  box.commit({ 'later.js': 'later\n' }, 'Go on with main');
  for (const range of ['main..feature', 'main...feature', '..feature']) {
    expect(await box.lapping([...REVIEW, '--range', range])).toMatchObject({
      ...{ verdict: 'pass', base: box.git('rev-parse', 'main~') },
      summary: { filesReviewed: 1 },
    });
  }
});

test('no value of --range or --base reaches git as an option', async () => {
  const box = committed();
  const log = join(box.directory, 'git-arguments');
  box.write({ [join(box.bin, 'git')]: null });
  box.write(
    { [join(box.bin, 'git')]: `#!/bin/sh\nprintf '%s\\n' "$@" >>${log}\nexec ${findProgram('git')} "$@"\n` },
    0o755,
  );
  for (const option of [
    ...['--range=--output=x..HEAD', '--range=HEAD..--output=x', '--range=main...-x', '--range=-x', '--range=..-x'],
    ...['--base=--output=x', '--base=-x'],
  ]) {
    const report = await box.lapping([...REVIEW, option]);
    expect(report, option).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringMatching(/"-(x|-output=x)"/) },
    });
  }
  expect(box.read(log)).toContain('rev-parse');
  expect(box.read(log)).not.toMatch(/^-(x|-output)/m);
  expect(box.status()).toBe('');
});
