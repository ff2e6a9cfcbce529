import { cpSync, linkSync, readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { holdUp, killAt } from '../support/kill.ts';
import { BUGGY, committed, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';

const runsOf = (box) => readdirSync(box.path('.git/lapping/runs')).sort();

/** Copies of a run, as if made in earlier years. */
function olderCopies(box, run, amount) {
  return Array.from({ length: amount }, (_, index) => {
    const year = String(1950 + index);
    const copy = `${year}${run.slice(4)}`;
    cpSync(box.path(`.git/lapping/runs/${run}`), box.path(`.git/lapping/runs/${copy}`), { recursive: true });
    const journal = `.git/lapping/runs/${copy}/journal.jsonl`;
    box.write({
      [journal]: box
        .read(journal)
        .replaceAll(run, copy)
        .replace(/"at":"\d{4}/g, `"at":"${year}`),
    });
    return copy;
  });
}

test('status, log and show say where each run stands, and that a pass says nothing about later edits', async () => {
  const box = uncommitted(fixing());
  expect(await box.lapping(['status'])).toMatchObject({ exitCode: 0, formatVersion: 1, run: null, verdict: null });
  expect(await box.lapping(['log'])).toMatchObject({ exitCode: 0, runs: [] });
  expect((await box.lapping(['show'])).exitCode).toBe(2);

  const { stderr: _, ...report } = await box.lapping(['--goal', 'Halve \u001b[31mnumbers', '-m', 'Halve']);
  expect(await box.lapping(['show', report.run.slice(-4)])).toMatchObject({ ...report, state: 'ended' });
  const summary = { run: report.run, kind: 'finish', verdict: 'pass', commits: report.commits, findings: { fixed: 1 } };
  expect(await box.lapping(['status'])).toMatchObject({ ...summary, hasChangedSince: false });
  box.write({ 'new.js': 'new\n' });
  expect((await box.spawn(['status'])).stdout).toMatch(/^PASS: run [\s\S]*has changed since/);

  const undo = await box.lapping(['undo']);
  expect((await box.lapping(['log'])).runs).toMatchObject([
    { run: undo.run, kind: 'undo', verdict: null, origin: report.run },
    { ...summary, undoneBy: undo.run },
  ]);
  expect((await box.lapping(['show'])).outcome).toBe('undone');
  const { stdout } = await box.spawn(['log']);
  expect(stdout).toMatch(/finish +undone +Halve \\u001b/);
  expect((await box.lapping(['show', 'zzzz'])).error.message).toContain('no run "zzzz"');
});

test('a run that is going on, or was killed, never shows as passed; its lock holds only while it lives', async () => {
  const box = uncommitted();
  const hold = holdUp(box);
  box.agents({ one: { review: [{ sh: hold.sh }] } });
  const running = box.spawn(RUN);
  await hold.reached();
  expect(await box.lapping(['status'])).toMatchObject({ state: 'running', verdict: 'paused' });
  for (const args of [RUN, ['resume'], ['undo'], ['gc']])
    expect(await box.lapping(args)).toMatchObject({
      exitCode: 2,
      error: { message: expect.stringContaining('holds the lock') },
    });

  running.kill('SIGKILL');
  await running;
  expect((await box.spawn(['status'])).stdout).toMatch(/^KILLED[\s\S]*lapping resume/);
  expect(await box.lapping(['show'])).toMatchObject({ state: 'killed', verdict: 'paused' });
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('of several runs that find the same dead owner, one takes the lock', async () => {
  const box = uncommitted();
  await killAt(box, 'frozen #1', RUN);
  const hold = holdUp(box);
  box.agents({ one: { review: [{ sh: hold.sh }] } });
  const exits = [];
  const all = [1, 2, 3, 4].map(async () => exits.push((await box.spawn(RUN)).exitCode));
  await vi.waitFor(() => expect(exits).toHaveLength(3), 50_000);
  hold.release();
  await Promise.all(all);
  expect(exits).toEqual([2, 2, 2, 0]);
});

test('linked worktrees share neither runs nor the lock', async () => {
  const box = uncommitted();
  const hold = holdUp(box);
  box.agents({ one: { review: [{ sh: hold.sh }] } });
  box.git('worktree', 'add', '--quiet', '-b', 'side', '../linked');
  box.write({ '../linked/half.js': BUGGY });
  const first = box.lapping(RUN);
  await hold.reached();
  const second = await box.lapping(['-C', '../linked', ...RUN]);
  hold.release();
  expect([(await first).verdict, second.verdict]).toEqual(['pass', 'pass']);
  expect((await box.lapping(['-C', '../linked', 'log'])).runs).toMatchObject([{ run: second.run }]);
});

test('a journal from a newer version is refused by name, and left alone by runs and by gc', async () => {
  const box = uncommitted();
  const run = '29990101-000000000-abcd';
  const file = `.git/lapping/runs/${run}/journal.jsonl`;
  const text = '{"at":"2999-01-01T00:00:00.000Z","type":"run-started","formatVersion":2}\n{"type":"torn';
  box.write({ [file]: text });
  for (const command of ['resume', 'undo', 'show', 'status'])
    expect((await box.lapping([command])).error.message).toBe(
      `Run ${run} was written by a newer lapping (journal format 2).`,
    );
  expect((await box.lapping(RUN)).verdict).toBe('pass');
  expect((await box.lapping(['log'])).runs).toMatchObject([
    { run, kind: 'unreadable', verdict: null },
    { verdict: 'pass' },
  ]);
  await box.lapping(['gc', '--keep', '0']);
  expect([runsOf(box), box.read(file)]).toEqual([[run], text]);
});

test('gc removes old runs, work directories and the decisions of deleted branches, and resume still works', async () => {
  const box = committed({
    review: [{ findings: [finding('taste')] }, { exit: 75 }],
    verdicts: { taste: { verdict: 'refuted' } },
  });
  const first = await box.lapping();
  const old = olderCopies(box, first.run, 3);
  box.git('switch', '--quiet', '--create', 'next');
  box.git('branch', '-D', 'feature');
  box.write({ 'new.js': 'new\n' });
  const paused = await box.lapping(RUN);
  const removed = { runs: old.toReversed(), workDirectories: [paused.workDirectory], branches: 1 };
  expect(await box.lapping(['gc', '--keep', '2', '--dry-run'])).toMatchObject({ removed });
  expect(runsOf(box)).toHaveLength(5);
  expect(await box.lapping(['gc', '--keep', '2'])).toMatchObject({ exitCode: 0, removed, kept: { runs: 2 } });
  expect([runsOf(box), readdirSync(box.tmp), box.filesUnder('.git/lapping/settled')]).toEqual([
    [first.run, paused.run],
    [],
    {},
  ]);
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
});

test('gc keeps a run that has left a fix half landed', async () => {
  const box = uncommitted(fixing());
  await killAt(box, 'rename half.js #1', RUN);
  expect(await box.lapping(['gc', '--keep', '0'])).toMatchObject({ removed: { runs: [] } });
  await box.lapping(['undo']);
  expect(box.read('half.js')).toBe(BUGGY);
});

test('without gc, each run prunes to 50 runs, 500 MB and 3 work directories', async () => {
  const box = uncommitted({ byRound: true, review: [{ exit: 69 }] });
  const reports = [];
  for (let index = 0; index < 4; index++) reports.push(await box.lapping(RUN));
  const kept = reports.slice(1).map(({ workDirectory }) => workDirectory);
  await vi.waitFor(
    () =>
      expect(
        readdirSync(box.tmp)
          .map((name) => `${box.tmp}/${name}`)
          .sort(),
      ).toEqual(kept.sort()),
    30_000,
  );

  const old = olderCopies(box, reports[0].run, 60);
  await box.lapping(RUN);
  expect(runsOf(box)).toHaveLength(50);
  expect(runsOf(box)[0]).toBe(old[15]);

  // Each hard link counts in full, which spares the test writing 500 MB.
  const ballast = `.git/lapping/runs/${old[50]}/ballast`;
  box.write({ [`${ballast}/0`]: Buffer.alloc(10 * 1024 * 1024, 1) });
  for (let index = 1; index <= 50; index++) linkSync(box.path(`${ballast}/0`), box.path(`${ballast}/${index}`));
  await box.lapping(RUN);
  expect(runsOf(box)[0]).toBe(old[51]);
});

test('a finding that stays settled no longer names the patch file of a pruned run', async () => {
  const script = { ...fixing({ write: { 'elsewhere.js': 'x\n' } }), byRound: true };
  const box = uncommitted(script);
  const args = [...RUN, '--yes', '--no-commit'];
  expect(box.has((await box.lapping(args)).findings[0].parkedPatch)).toBe(true);
  await box.lapping(['gc', '--keep', '0']);
  const { findings, followUps } = await box.lapping(args);
  expect([findings[0].outcome, findings[0].parkedPatch]).toEqual(['deferred', undefined]);
  expect(followUps[0].patch).toContain('+x');
});
