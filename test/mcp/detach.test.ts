import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { building, HALVE } from '../build/support.ts';
import { isRunning } from '../support/sandbox.ts';
import { FIXED, finding, fixing, GOAL, RUN, uncommitted } from '../support/scenario.ts';
import { held, SOON, withLapping } from './support.ts';

const DETACH = [...RUN, '--detach'];
const WAIT = ['status', '--wait'];
const RUNNING = { exitCode: 50, state: 'running', verdict: 'paused' };

const recordOf = (run) => `.git/lapping/runs/${run}/detached.json`;
const shell = (box, script, options = {}) =>
  execa('bash', ['-c', script], { cwd: box.root, env: box.env, extendEnv: false, reject: false, ...options });

describe('--detach', () => {
  test('returns while the run goes on, never as a pass, and the run outlives the process group of its shell', async () => {
    const box = withLapping(held({ findings: [finding('bug')] }, fixing()));
    const { stdout, signal } = await shell(
      box,
      'lapping --goal Halve -m Halve --detach; echo "exit $?"; kill -KILL 0',
      {
        detached: true,
      },
    );
    const [, run] = /^RUNNING: run (\S+) /.exec(stdout);
    expect([stdout.split('\n').at(-1), signal]).toEqual(['exit 50', 'SIGKILL']);
    expect(stdout).toContain(`\`lapping status ${run} --wait\``);
    await box.reviewer();

    expect(await box.lapping(['status'])).toMatchObject({ ...RUNNING, run, exitCode: 0 });
    expect(await box.lapping([...WAIT, '--timeout', '1'])).toMatchObject({
      ...RUNNING,
      stderr: expect.stringContaining('is reviewing'),
    });
    const waiting = box.lapping([...WAIT, run.slice(-4)]);
    box.letGo();
    expect(await waiting).toMatchObject({ exitCode: 0, run, verdict: 'pass', commits: [expect.any(String)] });
    expect(box.read('half.js')).toBe(FIXED);
  });

  test('serves review, build and resume, and each wait exits with the verdict', async () => {
    const box = uncommitted({ ...fixing(), byRound: true });
    const review = await box.lapping(['review', ...GOAL, '--detach']);
    expect(review).toMatchObject({ ...RUNNING, follow: `lapping status ${review.run} --wait` });
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 10, kind: 'review' });
    expect(box.read(review.log)).toContain('F1 major half.js:1 bug');
    expect((await box.lapping(['status'])).exitCode).toBe(0);

    const { run } = await box.lapping([...DETACH, '--fixer', 'me']);
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 30, run });
    box.write({ 'half.js': FIXED });
    expect(await box.lapping(['resume', '--detach'])).toMatchObject({ ...RUNNING, run });
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 0, run });

    const site = building();
    expect(await site.lapping([...HALVE, '--detach'])).toMatchObject(RUNNING);
    expect(await site.lapping(WAIT)).toMatchObject({ exitCode: 0, kind: 'build', verdict: 'pass' });
  });

  test('leaves to the caller, with exit 2, whatever keeps a run from beginning', async () => {
    const box = held();
    const refused = async (args, words) =>
      expect(await box.lapping(args)).toMatchObject({
        exitCode: 2,
        error: { message: expect.stringMatching(words), suggestion: expect.stringMatching(/\w/) },
      });
    await refused([...DETACH, '--dry-run'], /cannot be used with/);
    await refused(['review', '--detach', '--patch', '-'], /cannot be used with/);
    await refused([...DETACH, '--stages', 'nobody'], /nobody/);
    await refused(['resume', '--detach'], /no run/);
    await refused(['finnish', '--detach'], /not a command/);
    box.write({ '.lapping.jsonc': '{ "checks": ["true"] }' });
    await refused(DETACH, /not trusted/);
    box.write({ '.lapping.jsonc': null });
    expect(await box.spawn([...DETACH, '--format', 'sarif'])).toMatchObject({ exitCode: 2 });
    expect(box.calls()).toEqual([]);
    await box.lapping(DETACH);
    await refused(DETACH, /holds the lock/);
  });

  test.each([
    ['<(...)', '--contract <(printf "## Goal\\nFrom a pipe\\n")'],
    ['/dev/stdin', '--contract /dev/stdin <<END\n## Goal\nFrom a pipe\nEND'],
  ])('takes a contract from %s', async (_, flags) => {
    const box = withLapping(uncommitted());
    expect((await shell(box, `lapping review --detach ${flags}`)).exitCode).toBe(50);
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 0, goal: 'From a pipe' });
  });

  test('serves a resume that has only receipts to write', async () => {
    const box = uncommitted();
    const lock = '.git/refs/notes/lapping.lock';
    box.write({ [lock]: '' });
    const { run } = await box.lapping(RUN);
    box.write({ [lock]: null });
    expect(await box.lapping(['resume', '--detach'])).toMatchObject({ ...RUNNING, run });
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 0, verdict: 'pass' });
    expect((await box.lapping(['verify', 'HEAD~1..HEAD'])).verdict).toBe('pass');
  });

  test('with resume --wait, the run is going on while it sleeps, and can be stopped', async () => {
    const resetsAt = new Date(Date.now() + 3_600_000).toISOString();
    const box = uncommitted({ review: [{ exit: 75, usage: { resetsAt } }] });
    expect((await box.lapping(RUN)).stopped).toMatchObject({ kind: 'limit', resetsAt });
    expect(await box.lapping(['resume', '--wait', '--detach'])).toMatchObject(RUNNING);
    const waited = await box.lapping([...WAIT, '--timeout', '0']);
    expect(await box.lapping(['stop'])).toMatchObject({ state: 'ended', verdict: 'paused' });
    expect(waited).toMatchObject({ ...RUNNING, stderr: expect.stringContaining('Waiting until') });
  });
});

describe('status --wait', () => {
  test('reports a run that dies meanwhile, which can then be resumed', async () => {
    const box = held();
    const { run } = await box.lapping(DETACH);
    await box.reviewer();
    const waiting = box.lapping(WAIT);
    process.kill(JSON.parse(box.read(recordOf(run))).owner.pid, 'SIGKILL');
    expect(await waiting).toMatchObject({ exitCode: 30, state: 'killed' });
    await box.lapping(['resume', '--detach']);
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 0, run });
  });

  test('does not take a later review that has passed for the run that is going on', async () => {
    const box = held();
    const { run } = await box.lapping(DETACH);
    await box.reviewer();
    expect((await box.lapping(['review', '--stages', 'rules'])).verdict).toBe('pass');
    expect(await box.lapping([...WAIT, '--timeout', '0'])).toMatchObject({ ...RUNNING, run });
  });

  test('has no exit 0 without a run, or for one that was undone', async () => {
    const box = uncommitted();
    expect((await box.lapping(WAIT)).exitCode).toBe(2);
    await box.lapping(RUN);
    expect((await box.lapping([...WAIT, 'ffff0'])).exitCode).toBe(2);
    expect((await box.lapping(['status', '--timeout', '1'])).exitCode).toBe(2);
    await box.lapping(['undo']);
    expect(await box.lapping(WAIT)).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining('undone') },
    });
  });

  test('goes by the heartbeat of a process that it cannot see, and does not wait for ever on another machine', async () => {
    const box = held();
    const { run } = await box.lapping(DETACH);
    await box.reviewer();
    const record = JSON.parse(box.read(recordOf(run)));
    process.kill(record.owner.pid, 'SIGKILL');
    await expect.poll(() => isRunning(record.owner.pid), SOON).toBe(false);
    const beat = (minutes) => {
      const time = new Date(Date.now() + minutes * 60_000);
      utimesSync(box.path(recordOf(run)), time, time);
    };
    box.write({ [recordOf(run)]: JSON.stringify({ ...record, processTable: 'another' }) });
    beat(10);
    expect(await box.lapping([...WAIT, '--timeout', '0'])).toMatchObject(RUNNING);
    expect((await box.lapping(['stop'])).error.message).toContain('cannot be reached');
    beat(-2);
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 30, state: 'killed' });

    const driver = join('.git/lapping/runs', run, 'driver.json');
    box.write({ [driver]: JSON.stringify({ formatVersion: 1, owner: { ...record.owner, host: 'gone' } }) });
    expect(await box.lapping(WAIT)).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining('gone') } });
  });
});

describe('stop', () => {
  test("ends a detached run's agent, and leaves the run resumable", async () => {
    const box = held();
    const { run } = await box.lapping(DETACH);
    const reviewer = await box.reviewer();
    expect(await box.lapping(['stop'])).toMatchObject({ exitCode: 0, run, state: 'ended', verdict: 'paused' });
    expect(isRunning(reviewer)).toBe(false);
    expect((await box.lapping(WAIT)).exitCode).toBe(30);
    expect(await box.lapping(['stop'])).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('not going on') });
    expect(await box.lapping(['resume'])).toMatchObject({ run, verdict: 'pass' });
  });

  test('leaves alone a run that is not detached, which can still be waited for', async () => {
    const box = held();
    const foreground = box.lapping(RUN);
    await box.reviewer();
    expect((await box.lapping(['stop'])).error.suggestion).toContain('Ctrl-C');
    expect(await box.lapping([...WAIT, '--timeout', '0'])).toMatchObject(RUNNING);
    box.letGo();
    expect([(await box.lapping(WAIT)).exitCode, (await foreground).exitCode]).toEqual([0, 0]);
  });
});

test.each([
  ['a missing contract', ['--contract', 'nowhere.md']],
  ['a ref that is not there', ['--base', 'nowhere']],
  ['a mistyped flag', ['--gaol', 'Halve']],
])('after a start that failed for %s, an earlier pass is no answer until a run passes again', async (_, flags) => {
  const box = uncommitted();
  const review = ['review', '--stages', 'rules', '--', 'half.js'];
  const { run } = await box.lapping(review);
  expect((await box.lapping([...flags, '--detach'])).exitCode).toBe(2);
  expect(await box.lapping(['status', '--wait'])).toMatchObject({ exitCode: 2, verdict: 'error' });
  expect((await box.lapping(['status', run, '--wait'])).exitCode).toBe(0);
  await box.lapping(review);
  expect((await box.lapping(['status', '--wait'])).exitCode).toBe(0);
});

test('an earlier pass does not stand for the work since', async () => {
  const box = uncommitted();
  const { run } = await box.lapping(RUN);
  expect((await box.lapping(['status', '--wait'])).exitCode).toBe(0);
  box.write({ 'half.js': FIXED });
  expect(await box.lapping(['status', '--wait'])).toMatchObject({ exitCode: 2, verdict: 'error' });
  expect(await box.lapping(['status', run, '--wait'])).toMatchObject({ exitCode: 0, hasChangedSince: true });
});
