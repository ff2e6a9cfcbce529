import { chmodSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { outcomes, statuses } from '../support/sandbox.ts';
import { BUGGY, committed, FAKE_TOKEN, FIXED, finding, fixing, RUN, uncommitted } from '../support/scenario.ts';

const CHECK = `echo ran >> "$HOME/ran"; case "$(cat half.js test/*)" in *BROKEN*) echo 'expected 2, got 3'; exit 1;; esac`;
const breaking = { write: { 'half.js': `${FIXED}BROKEN\n` } };
const timesRun = (box) => box.read('../home/ran').split('\n').length - 1;

test('a fix that turns a check red twice is rolled back byte for byte; after one more try the finding stays open', async () => {
  const operations = [
    { action: 'delete', path: 'test/gone.txt' },
    { action: 'make-executable', path: 'half.js' },
    { action: 'delete', path: 'test/link' },
  ];
  const box = uncommitted(fixing({ write: { ...breaking.write, 'test/deep/new.js': 'new\n' }, operations }), {
    files: { '.gitattributes': '*.txt text=auto\n', 'test/gone.txt': 'a\nb\n' },
    settings: { checks: [CHECK] },
  });
  const mine = { 'half.js': `${BUGGY}// mixed\r\n// ends`, 'test/gone.txt': 'a\r\nb\r\n' };
  box.write(mine);
  symlinkSync('gone.txt', box.path('test/link'));
  for (const path of Object.keys(mine)) chmodSync(box.path(path), 0o600);
  const status = box.status();

  const report = await box.lapping(RUN);
  expect(report).toMatchObject({
    verdict: 'findings',
    commits: [],
    findings: [{ outcome: 'open', reason: expect.stringContaining('rolled back'), parkedPatch: expect.any(String) }],
    checks: [{ status: 'green' }],
  });
  for (const [path, content] of Object.entries(mine))
    expect([box.read(path), statSync(box.path(path)).mode & 0o777]).toEqual([content, 0o600]);
  expect([box.status(), box.has('test/deep'), readlinkSync(box.path('test/link'))]).toEqual([
    status,
    false,
    'gone.txt',
  ]);
  expect(box.calls('fix').map(({ prompt }) => prompt.includes('expected 2, got 3'))).toEqual([false, true]);
  expect(statuses(report, 'one')).toEqual(['findings']);
  // Twice with the fix and once without; the second try is the same tree.
  expect(timesRun(box)).toBe(3);
});

test("the second try lands when it is good, and never sees a secret in the check's output", async () => {
  const script = { ...fixing(), fixes: { bug: breaking, 'bug (again)': { write: { 'half.js': FIXED } } } };
  const box = committed(script, { settings: { checks: [`cat "$HOME/token"; ${CHECK}`] } });
  box.write({ '../home/token': `token ${FAKE_TOKEN}\n` });
  const report = await box.lapping();
  expect(report).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed', reReviewed: true }] });
  expect([report.commits.length, box.read('half.js'), box.status()]).toEqual([1, FIXED, '']);
  expect(box.calls('fix')[1].findings[0].failedCheck.output).toContain('expected 2, got 3');
  expect(box.everythingWritten()).not.toContain(FAKE_TOKEN);
});

test('a check that is red once and then green rolls nothing back', async () => {
  const box = uncommitted(fixing(), {
    settings: { checks: ['[ -e "$HOME/once" ] || { touch "$HOME/once"; exit 1; }'] },
  });
  expect(await box.lapping(RUN)).toMatchObject({
    verdict: 'pass',
    notes: expect.arrayContaining([expect.stringContaining('red and then green')]),
  });
  expect(box.calls('fix')).toHaveLength(1);
});

test('a batch that turns a check red is split, and the good fix lands', async () => {
  const box = uncommitted(
    {
      review: [{ findings: [finding('bad'), finding('bug')] }],
      fixes: { ...fixing().fixes, bad: { write: { 'test/a.js': 'BROKEN\n' } } },
    },
    { settings: { checks: [CHECK] } },
  );
  expect(outcomes(await box.lapping(RUN))).toEqual({ bad: 'open', bug: 'fixed' });
  expect([box.status(), box.read('half.js')]).toEqual([' M half.js', FIXED]);
  expect((await box.lapping(['resume', '--decide', 'F1=dismiss:not worth it'])).verdict).toBe('pass');
});

test('a fix that breaks a Done when command is rolled back too', async () => {
  const box = uncommitted(fixing(breaking));
  box.write({ '../c.md': `# Goal\nHalve\n# Done when\n- \`$ ${CHECK}\`\n` });
  expect(outcomes(await box.lapping(['--contract', '../c.md']))).toEqual({ bug: 'open' });
  expect(box.read('half.js')).toBe(BUGGY);
});

test('a check that times out without the fix too leaves it uncommitted, and the run incomplete', async () => {
  const box = committed(fixing(), { settings: { checks: [{ run: 'sleep 50', timeoutSeconds: 0.2 }] } });
  expect(await box.lapping()).toMatchObject({ verdict: 'incomplete', commits: [], checks: [{ status: 'timed-out' }] });
});

test('a fix that hangs a check is rolled back, also when a later fix hides the hang behind a failure', async () => {
  const run = '[ ! -e test/b.js ] || exit 1; [ ! -e test/a.js ] || sleep 50';
  const box = uncommitted(
    {
      review: [{ findings: [finding('hangs')] }, { findings: [finding('fails')] }],
      fixes: { hangs: { write: { 'test/a.js': '' } }, fails: { write: { 'test/b.js': '' } } },
    },
    { settings: { checks: [{ run, when: 'final', timeoutSeconds: 3 }] } },
  );
  const report = await box.lapping(RUN);
  expect([report.verdict, outcomes(report)]).toEqual(['incomplete', { hangs: 'open', fails: 'open' }]);
  expect(box.status()).toBe(' M half.js');
});

test('a check that only a rolled-back fix turned green is still red before', async () => {
  const script = { ...fixing(), fixes: { bug: breaking, 'bug (again)': { write: { 'half.js': FIXED } } } };
  const box = uncommitted(script, {
    settings: { checks: [CHECK, 'case "$(cat half.js)" in *BROKEN*) exit 0;; esac; exit 1'] },
  });
  expect((await box.lapping(RUN)).verdict).toBe('pass');
});

test('after a stopgap has broken a check twice, the full fix can still be let in', async () => {
  const fixes = { bug: { write: { 'other.js': '' } }, 'bug (stopgap)': breaking, 'bug (again)': breaking };
  const box = uncommitted({ ...fixing(undefined, { severity: 'critical' }), fixes }, { settings: { checks: [CHECK] } });
  await box.lapping(RUN);
  expect((await box.lapping(['resume', '--decide', 'F1=stopgap'])).verdict).toBe('findings');
  expect((await box.lapping(['resume', '--decide', 'F1=widen'])).verdict).toBe('pass');
  expect(box.committedPaths()).toEqual(['half.js', 'other.js']);
});

test('a new run does not excuse a check for what a stopped run landed and never checked', async () => {
  const box = committed(fixing(breaking), { settings: { checks: [{ run: CHECK, when: 'final' }] } });
  const stopped = await box.lapping(['--max-calls', '3']);
  await box.lapping(['--fixer', 'me', '--max-calls', '0']);
  expect(await box.lapping()).toMatchObject({
    verdict: 'findings',
    notes: expect.arrayContaining([expect.stringContaining(`lapping resume ${stopped.run}`)]),
  });
  await box.lapping(['resume', stopped.run, '--max-calls', '9']);
  expect([box.read('half.js'), box.status()]).toEqual([BUGGY, '']);
});

describe('a final check that is red', () => {
  const script = {
    review: [{ findings: [finding('bad')] }, { findings: [finding('bug')] }],
    fixes: { ...fixing().fixes, bad: { write: { 'test/a.js': 'BROKEN\n' } } },
  };
  const final = (run) => ({ settings: { checks: [{ run, when: 'final' }] } });

  test('costs only the fix that broke it, with no new call for the others', async () => {
    const box = uncommitted(script, final(CHECK));
    expect(outcomes(await box.lapping(RUN))).toEqual({ bad: 'open', bug: 'fixed' });
    expect([box.status(), box.read('half.js')]).toEqual([' M half.js', FIXED]);
    expect(box.calls('fix').map(({ findings }) => findings[0].claim)).toEqual(['bad', 'bug', 'bad']);
  });

  test('beside one that was red before leaves that one excused', async () => {
    const fixes = { bad: fixing().fixes.bug, bug: script.fixes.bad, 'bug (again)': { write: { 'test/a.js': '' } } };
    const checks = [CHECK, 'exit 1'].map((run) => ({ run, when: 'final' }));
    expect((await uncommitted({ ...script, fixes }, { settings: { checks } }).lapping(RUN)).verdict).toBe('pass');
  });

  test('has a committed fix reverted by a commit of its own', async () => {
    const box = committed(script, final(CHECK));
    const report = await box.lapping();
    expect(outcomes(report)).toEqual({ bad: 'open', bug: 'fixed' });
    expect(report.commits.map((commit) => box.committedPaths(commit))).toEqual([
      ['test/a.js'],
      ['half.js'],
      ['test/a.js'],
    ]);
    expect(box.message()).toMatch(/^Revert a fix that breaks a check\n.*half.js:1: bad$/s);
    expect([box.status(), box.has('test/a.js')]).toEqual(['', false]);
  });

  test('without the fixes too is reported as such, and they are all put back', async () => {
    const box = committed(script, final('exit 1'));
    const report = await box.lapping();
    expect(report).toMatchObject({ verdict: 'pass', checks: [{ status: 'red', wasRedBefore: true }] });
    expect(report.findings).toMatchObject([
      { outcome: 'fixed', reReviewed: true },
      { outcome: 'fixed', reReviewed: false },
    ]);
    expect([report.commits.length, box.status()]).toEqual([2, '']);
  });

  async function stoppedWithoutFixes(signal) {
    const hangOnce = '[ -e test/a.js -o -e "$HOME/hung" ] || { touch "$HOME/hung"; sleep 5; }; exit 1';
    const box = committed(script, final(hangOnce));
    const running = box.spawn([]);
    await vi.waitFor(() => expect(box.has('../home/hung')).toBe(true), 50_000);
    running.kill(signal);
    await running;
    return box;
  }

  test('and interrupted while committed fixes are out of the tree puts them back', async () => {
    const box = await stoppedWithoutFixes('SIGINT');
    expect(box.status()).toBe('');
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', checks: [{ wasRedBefore: true }] });
    expect([box.status(), box.read('half.js')]).toEqual(['', FIXED]);
  });

  test("and killed then: the next run puts them back, and does not commit their absence as the user's work", async () => {
    const box = await stoppedWithoutFixes('SIGKILL');
    expect(box.read('half.js')).toBe(BUGGY);
    box.write({ 'mine.js': 'mine\n' });
    await box.lapping([...RUN, '--no-commit']);
    expect(box.status()).toBe('?? mine.js');
  });
});

test('an edit that the user makes while the check runs survives the rollback', async () => {
  const body = '1\n2\n3\n4\n';
  const typing = '[ -e "$HOME/typed" ] || { touch "$HOME/typed"; echo mine >> half.js; }';
  const box = uncommitted(fixing({ replace: [['half.js', '/ 3', '/ 2 + BROKEN']] }), {
    settings: { checks: [`${typing}; ${CHECK}`] },
  });
  box.write({ 'half.js': `${BUGGY}${body}` });
  expect((await box.lapping(RUN)).verdict).toBe('paused');
  expect(outcomes(await box.lapping(['resume']))).toEqual({ bug: 'open' });
  expect(box.read('half.js')).toBe(`${BUGGY}${body}mine\n`);
});
