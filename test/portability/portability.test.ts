import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { holdUp } from '../support/kill.ts';
import { isRunning } from '../support/sandbox.ts';
import { BUGGY, FIXED, fixing, RUN, uncommitted } from '../support/scenario.ts';

const preload = fileURLToPath(new URL('elsewhere.mjs', import.meta.url));
const on = (system, env = {}) => ({ preload, env: { ELSEWHERE: system, ...env } });

function heldUp() {
  const box = uncommitted();
  const hold = holdUp(box);
  box.agents({ one: { review: [{ sh: hold.sh }] } });
  return { box, hold };
}

describe.each(['without /proc', 'without ps'])('%s, as on macOS', (system) => {
  test('a live run keeps its lock, whatever the time zone of the next', async () => {
    const { box, hold } = heldUp();
    const first = box.lapping(RUN, on(system, { TZ: 'AAA-9' }));
    await hold.reached();
    const second = await box.lapping(RUN, on(system, { TZ: 'BBB5' }));
    hold.release();
    expect(second.error?.message).toContain('holds the lock');
    expect((await first).verdict).toBe('pass');
  });

  test('a killed run gives up its lock, and resumes', async () => {
    const { box, hold } = heldUp();
    const first = box.spawn(RUN, on(system));
    await hold.reached();
    first.kill('SIGKILL');
    hold.release();
    await first;
    expect((await box.lapping(['resume'], on(system))).verdict).toBe('pass');
  });

  test('an interrupt ends the agent and what it started', async () => {
    const { box, hold } = heldUp();
    const run = box.spawn(RUN, on(system));
    const shell = await hold.reached();
    run.kill('SIGINT');
    expect((await run).exitCode).toBe(130);
    expect(isRunning(shell)).toBe(false);
  });
});

test('a temporary directory and a repository behind links, as /tmp and /var are on macOS', async () => {
  const box = uncommitted(fixing());
  const linked = join(box.directory, 'linked');
  symlinkSync(box.directory, linked);
  box.write({ 'scope.md': '# Goal\nHalve numbers\n' });
  const args = ['-C', join(linked, 'repo'), '--contract', join(linked, 'repo/scope.md'), '-m', 'Halve'];
  const env = { TMPDIR: `${linked}/tmp/`, HOME: join(linked, 'home') };
  const review = await box.lapping(['review', '--stages', 'rules', '--', join(linked, 'repo/half.js')], { env });
  expect([review.verdict, review.summary.filesReviewed]).toEqual(['pass', 1]);
  const report = await box.lapping(args, { env });
  expect([report.verdict, box.read('half.js'), box.committedPaths()]).toEqual(['pass', FIXED, ['half.js']]);
});

test("the Finder's .DS_Store in lapping's own folders changes nothing", async () => {
  const box = uncommitted(fixing());
  await box.lapping([...RUN, '--max-calls', '1']);
  const folders = readdirSync(box.path('.git/lapping'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name));
  for (const folder of folders) box.write({ [join(folder, '.DS_Store')]: '\0\0\0\u0001Bud1' });
  for (const args of [['resume', '--max-calls', '9'], ['status'], ['log'], ['stats'], ['undo'], ['gc', '--keep', '0']])
    expect([args, (await box.lapping(args)).exitCode]).toEqual([args, 0]);
  expect(box.read('half.js')).toBe(BUGGY);
});

test('on Windows a run is refused, with the way on', async () => {
  const box = uncommitted();
  const report = await box.lapping(RUN, on('windows'));
  expect([report.exitCode, report.error.suggestion, box.calls()]).toEqual([2, expect.stringContaining('WSL'), []]);
});
