import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { isRunning, Sandbox, statuses } from '../support/sandbox.ts';
import { BEFORE, BUGGY, FIXED, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';

const twice = (turn) => [turn, turn];

describe('not reviewed never reads as clean', () => {
  test.each([
    ['silence', { text: '' }, 'failed', 2],
    ['a quoted sentinel', { text: 'I would say NO ACTIONABLE FINDINGS if I could read the diff.' }, 'failed', 2],
    ['a clean answer with a failing exit', { findings: [], exit: 1 }, 'failed', 2],
    ['exit 69', { exit: 69 }, 'unavailable', 1],
  ])('%s', async (_, turn, status, calls) => {
    const box = uncommitted({ review: twice(turn) });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({
      verdict: 'incomplete',
      exitCode: 20,
      commits: [],
      calls,
      summary: { filesReviewed: 0 },
    });
    expect(statuses(report, 'one')).toEqual([status]);
    expect(report.obstacles[0].suggestion).toContain('lapping resume');
  });

  test('a failed re-review spoils a stage whose first round was fine', async () => {
    const { review, fixes } = fixing();
    const report = await uncommitted({ review: [...review, { exit: 69 }], fixes }).lapping(RUN);
    expect(report).toMatchObject({ verdict: 'incomplete', findings: [{ outcome: 'fixed', reReviewed: false }] });
  });

  test('an optional stage may fail, unless no other model reviewed', async () => {
    const stages = [{ agent: 'cheap', optional: true }, 'good'];
    const scripts = { cheap: { review: [{ exit: 75 }] }, good: {} };
    expect((await uncommitted().agents(scripts, { stages }).lapping(RUN)).verdict).toBe('pass');
    const alone = uncommitted({ review: [{ exit: 69 }] }, { settings: { stages: [{ agent: 'one', optional: true }] } });
    expect((await alone.lapping(RUN)).verdict).toBe('incomplete');
  });

  test('with no CLI installed the default stages are skipped, and a named one is required', async () => {
    const box = new Sandbox({ 'half.js': BEFORE });
    box.write({ 'half.js': BUGGY });
    const none = await box.lapping(RUN);
    expect(none).toMatchObject({
      verdict: 'incomplete',
      obstacles: [{ suggestion: expect.stringContaining('Install') }],
    });
    expect(none.stages.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'rules clean',
      'opencode skipped',
      'codex skipped',
      'claude skipped',
    ]);
    const named = await box.lapping([...RUN, '--stages', 'claude']);
    expect(named.stages).toMatchObject([{ status: 'unavailable', reason: 'claude is not installed', required: true }]);
  });

  test('--stages rules passes with no account and no contract, and says that no model reviewed', async () => {
    const box = uncommitted();
    expect(await box.lapping(['--stages', 'rules'])).toMatchObject({
      verdict: 'pass',
      contract: null,
      calls: 0,
      notes: expect.arrayContaining(['No model reviewed this change.']),
    });
    expect(box.message()).toBe('Update half.js');
  });
});

test('a malformed answer gets one retry, in the same round, and is told what was wrong', async () => {
  const box = uncommitted({ review: [{ text: '{"findings": [{"file": "half' }, { text: 'NO ACTIONABLE FINDINGS\n' }] });
  expect(statuses(await box.lapping(RUN), 'one')).toEqual(['clean']);
  expect(box.calls().map(({ env }) => env.LAPPING_ROUND)).toEqual(['1', '1']);
  expect(box.calls()[1].prompt).toContain('cut off');
});

describe('a read-only agent that writes', () => {
  test.each([
    ['edits a file', 'echo changed >> half.js', 'half.js'],
    ['adds a file and hides it', 'echo "*" > .gitignore; echo x > hidden.js', 'hidden.js'],
    ['changes a mode', 'chmod +x half.js', 'half.js'],
    ['makes a repository', 'git init --quiet', 'created .git'],
    ['removes its copy', 'rm -rf "$PWD"', 'removed or replaced the copy'],
    ['rewrites the diff', 'rm ../materials/change.diff', 'change.diff'],
  ])('%s: the round is mutated and its answer is dropped', async (_, sh, shown) => {
    const box = uncommitted().agents({ one: { review: [{ sh, findings: [finding('unread')] }] }, two: {} });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({
      verdict: 'mutated',
      exitCode: 40,
      findings: [],
      stopped: { message: expect.stringContaining(shown) },
    });
    expect(statuses(report, 'one')).toEqual(['mutated']);
    expect(box.status()).toBe(' M half.js');
    expect(box.read('half.js')).toBe(BUGGY);
  });

  test('resume goes on to the next stage with a fresh copy, and the missing review still counts', async () => {
    const box = uncommitted().agents({
      one: { review: [{ write: { 'half.js': 'TAMPERED\n' } }] },
      two: { review: [{ sh: 'cp half.js ../../../seen' }] },
    });
    expect((await box.lapping(RUN)).stopped.detail).toContain('+TAMPERED');
    expect((await box.lapping(['resume'])).verdict).toBe('incomplete');
    expect(box.calls().map(({ agent }) => agent)).toEqual(['one', 'two']);
    expect(box.read(join(box.directory, 'seen'))).toBe(BUGGY);
    expect((await box.lapping(['resume', '--skip', 'one'])).verdict).toBe('pass');
  });

  test('a verifier that writes is mutated too, and nothing is fixed on its word', async () => {
    const box = uncommitted({ ...fixing(), verify: [{ write: { 'half.js': FIXED } }] });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'mutated', findings: [{ outcome: 'open' }] });
    expect(box.calls('fix')).toEqual([]);
  });
});

describe("a change in the user's repository during a call", () => {
  test.each([
    ['a second edit of a dirty file', 'echo "// typed" >> half.js', 'files were edited'],
    ['staging', 'git add half.js', 'the index changed'],
    ['a commit', 'git commit --quiet --allow-empty -m meanwhile', 'HEAD moved'],
    ['a new hook', 'echo true > .git/hooks/pre-commit', 'a git hook changed'],
    ['a setting that runs a program', 'git config core.fsmonitor ./program', 'a git setting'],
  ])('%s pauses the run, with the round kept and nothing landed', async (_, command, words) => {
    const box = uncommitted();
    box.agents({ one: { ...fixing(), review: [{ sh: `cd ${box.root} && ${command}`, findings: [finding('bug')] }] } });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({
      verdict: 'paused',
      exitCode: 30,
      stopped: { kind: 'changed', message: expect.stringContaining(words) },
    });
    expect(statuses(report, 'one')).toEqual(['findings']);
    expect(box.read('half.js')).toContain(BUGGY);
  });

  test('a fetch that moves other refs does not', async () => {
    const box = uncommitted();
    box.agents({
      one: {
        review: [
          { sh: `cd ${box.root} && git update-ref refs/remotes/origin/x HEAD && git config remote.origin.url x` },
        ],
      },
    });
    expect((await box.lapping(RUN)).verdict).toBe('pass');
  });

  test('resume has the edit reviewed, past the cap if need be, before it is committed', async () => {
    const box = uncommitted();
    box.agents(
      { one: { review: [{ sh: `echo "// typed" >> ${box.path('half.js')}` }] } },
      { stages: [{ agent: 'one', rounds: 1 }] },
    );
    expect((await box.lapping(RUN)).stopped.detail).toContain('+// typed');
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.calls('review')[1].since).toContain('+// typed');
    expect(box.git('show', 'HEAD:half.js')).toContain('// typed');
  });

  test("a fix made meanwhile is merged with the user's edit, with no second fix call", async () => {
    const box = uncommitted();
    box.write({ 'half.js': `${BUGGY}\n\n\n\nend\n` });
    box.agents({ one: fixing({ replace: [['half.js', '/ 3', '/ 2']], sh: `echo typed >> ${box.path('half.js')}` }) });
    expect((await box.lapping(RUN)).verdict).toBe('paused');
    expect(box.read('half.js')).toBe(`${BUGGY}\n\n\n\nend\ntyped\n`);
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.read('half.js')).toBe(`${FIXED}\n\n\n\nend\ntyped\n`);
    expect(box.calls('fix')).toHaveLength(1);
    expect((await box.lapping(['diff'])).patch).not.toContain('+typed');
  });
});

describe('pausing and resuming', () => {
  test('--max-calls pauses before the next call, and resume repeats none, even with the work directory wiped', async () => {
    const box = uncommitted(fixing());
    const paused = await box.lapping([...RUN, '--max-calls', '2']);
    expect(paused).toMatchObject({ verdict: 'paused', calls: 2, stopped: { kind: 'budget' } });
    rmSync(paused.workDirectory, { recursive: true });
    box.userSettings({ stages: ['rules'] });
    expect(await box.lapping(['resume', paused.run, '--max-calls', '4'])).toMatchObject({
      verdict: 'pass',
      run: paused.run,
    });
    expect(box.calls().map(({ role }) => role)).toEqual(['review', 'verify', 'fix', 'review']);
    expect(box.message()).toContain('Halve numbers');
    expect((await box.lapping(['resume'])).error.message).toContain('nothing to resume');
  });

  test.each(['review', 'verify', 'fix'])(
    'exit 75 from %s pauses, and resume asks again in the same round',
    async (role) => {
      const script = fixing();
      const box = uncommitted({ ...script, [role]: [{ exit: 75, text: '' }, ...(script[role] ?? [])] });
      expect(await box.lapping(RUN)).toMatchObject({ verdict: 'paused', stopped: { kind: 'limit' } });
      expect((await box.lapping(['resume'])).verdict).toBe('pass');
      expect(
        box
          .calls(role)
          .slice(0, 2)
          .map(({ round }) => round),
      ).toEqual([1, 1]);
    },
  );

  test('an open finding that the user mends by hand is verified again', async () => {
    const box = uncommitted({
      ...fixing({ decline: 'no' }),
      verify: [{}, { answer: { verdicts: [{ id: 'F1', verdict: 'refuted', reason: 'gone' }] } }],
    });
    expect((await box.lapping(RUN)).verdict).toBe('findings');
    box.write({ 'half.js': FIXED });
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
  });

  test('a fix that the user takes out again is no longer reported as fixed', async () => {
    const box = uncommitted(fixing());
    await box.lapping([...RUN, '--max-calls', '3']);
    box.write({ 'half.js': BUGGY });
    expect(await box.lapping(['resume', '--max-calls', '9'])).toMatchObject({
      verdict: 'findings',
      trailers: [],
      findings: [{ outcome: 'open' }],
    });
  });

  test('resume on another branch is refused', async () => {
    const box = uncommitted({ review: [{ exit: 75 }] });
    await box.lapping(RUN);
    box.git('switch', '--quiet', '--create', 'elsewhere');
    expect(await box.lapping(['resume'])).toMatchObject({
      verdict: 'error',
      error: { message: expect.stringContaining('This run was on main') },
    });
  });

  test.each([
    ['SIGINT', 130],
    ['SIGKILL', undefined],
  ])('after %s in a call, resume finishes the run', async (signal, exitCode) => {
    const box = uncommitted();
    const pidFile = join(box.directory, 'pid');
    box.agents({
      one: { ...fixing(), verify: [{ sh: `echo $$ > ${pidFile}.new; mv ${pidFile}.new ${pidFile}; exec sleep 50` }] },
    });
    const running = box.spawn(RUN);
    await vi.waitFor(() => expect(box.has(pidFile)).toBe(true), 30_000);
    expect((await box.lapping(RUN)).error.message).toContain('holds the lock');
    running.kill(signal);
    expect((await running).exitCode).toBe(exitCode);
    const pid = Number(box.read(pidFile));
    if (signal === 'SIGINT') expect(isRunning(pid)).toBe(false);
    else process.kill(pid);
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.calls('review')).toHaveLength(2);
  });
});

test('our own time-out ends an agent with its children', async () => {
  const box = uncommitted();
  const pidFile = join(box.directory, 'pid');
  box.agents({ one: { review: [{ sh: `sleep 50 & echo $! > ${pidFile}; wait` }] } }, { timeoutSeconds: 3 });
  const report = await box.lapping(RUN);
  expect(report).toMatchObject({ verdict: 'incomplete', calls: 1 });
  expect(report.stages[1]).toMatchObject({ status: 'unavailable', reason: 'timed out after 3 s' });
  expect(isRunning(Number(box.read(pidFile)))).toBe(false);
});
