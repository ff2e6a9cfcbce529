import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outcomes } from '../support/sandbox.ts';
import { finding, GOAL, numberedLines, uncommitted } from '../support/scenario.ts';

const PANEL = ['review', '--panel', ...GOAL];
const LENSES = ['bug', 'security', 'performance', 'quality'];

const at = (line, claim, details = {}) => finding(claim, { file: 'lines.txt', line, ...details });
const stageStatuses = (report) => Object.fromEntries(report.stages.map(({ name, status }) => [name, status]));
const lensesAsked = (box) => box.calls('review').map(({ lens }) => lens);

/** A change of two files, which gets all four finders. */
function twoFiles(scripts, settings) {
  const box = uncommitted().agents(scripts, settings);
  box.write({ 'lines.txt': numberedLines(100) });
  return box;
}

/** Shell for a scripted finder that goes on only once these files exist in the sandbox. */
function waitFor(box, ...names) {
  const waits = names.map(
    (name) => `while [ -d ${box.directory} ] && [ ! -e ${join(box.directory, name)} ]; do sleep 0.05; done`,
  );
  return waits.join('; ');
}

test('four finders run at the same time on the same bytes, each with its own prompt, and a clean panel asks no more', async () => {
  const box = twoFiles({});
  const meeting = Object.fromEntries(
    LENSES.map((lens) => [lens, [{ sh: `touch ${join(box.directory, lens)}; ${waitFor(box, ...LENSES)}` }]]),
  );
  box.agents({ one: meeting, two: meeting }, { timeoutSeconds: 60 });
  const before = box.state();

  const report = await box.lapping(PANEL);
  expect(report).toMatchObject({
    verdict: 'pass',
    exitCode: 0,
    calls: 4,
    panel: { lenses: LENSES, found: 0, fixes: null },
  });
  const calls = box.calls();
  const seats = { bug: 'two', security: 'one', performance: 'two', quality: 'one' };
  expect(Object.fromEntries(calls.map(({ lens, agent }) => [lens, agent]))).toEqual(seats);
  expect(Object.fromEntries(report.stages.slice(1).map(({ name, agent }) => [name, agent]))).toEqual(seats);
  expect(new Set(calls.map(({ diff, cwd }) => `${cwd} ${diff}`)).size).toBe(1);
  for (const { lens, prompt, findings } of calls) {
    expect(prompt.match(/Your lens: \w+/g)).toEqual([expect.stringContaining(lens)]);
    expect(prompt).not.toMatch(/panel|finder/i);
    expect(findings).toEqual([]);
  }
  expect(box.state()).toEqual(before);
});

test('findings are verified in one call, merged with every source and lens, and their fixes checked', async () => {
  const injection = 'The name goes into the SQL query unescaped, which allows injection';
  const script = {
    bug: [
      {
        findings: [
          at(10, injection, { fix: 'Escape it' }),
          at(20, 'refuted'),
          at(30, 'overrated', { fix: 'Guard it' }),
        ],
      },
    ],
    security: [
      { findings: [at(10, 'SQL injection: the name goes into the query unescaped', { severity: 'critical' })] },
    ],
    performance: [
      { findings: [at(10, 'The loop reads the whole table on each turn', { fix: 'Hoist it' }), at(50, 'older')] },
    ],
    quality: [{ findings: [at(40, 'doubtful', { severity: 'minor', fix: 'Rename it' })] }],
    verdicts: {
      refuted: { verdict: 'refuted' },
      overrated: { severity: 'nit' },
      doubtful: { verdict: 'uncertain' },
      older: { scope: 'out-of-scope' },
    },
    fixChecks: {
      overrated: { status: 'refined', fix: 'Return early' },
      doubtful: { status: 'unverifiable', reason: 'no source' },
    },
  };
  const box = twoFiles({ one: script, two: script });

  const report = await box.lapping(PANEL);
  expect(report).toMatchObject({ verdict: 'findings', exitCode: 10, calls: 6 });
  expect(report.panel).toEqual({
    ...{ lenses: LENSES, found: 7, rejected: 1, deferred: 1, verified: 5, uncertain: 1, unverified: 0, merged: 4 },
    fixes: { unchanged: 2, refined: 1, unverifiable: 1 },
  });
  expect(
    box
      .calls()
      .map(({ role, findings }) => `${role} ${findings.length}`)
      .slice(4),
  ).toEqual(['verify 7', 'refine 4']);
  expect(report.findings.filter(({ outcome }) => outcome === 'open')).toMatchObject([
    { id: 'F4', severity: 'critical', sources: ['one', 'two'], lenses: ['bug', 'security'], fix: 'Escape it' },
    { id: 'F5', severity: 'major', lenses: ['performance'], fixCheck: { status: 'unchanged' } },
    { id: 'F7', uncertain: true, fix: 'Rename it', fixCheck: { status: 'unverifiable', reason: 'no source' } },
    { id: 'F3', severity: 'nit', fix: 'Return early', fixCheck: { status: 'refined' } },
  ]);
  expect(outcomes(report)).toMatchObject({ refuted: 'rejected', older: 'deferred' });

  const { stdout } = await box.spawn(['show']);
  expect(stdout).toContain('Verified: 4 confirmed, 1 uncertain, 1 rejected, 1 deferred');
  expect(stdout).toContain('F4 critical lines.txt:10 from one, two (bug, security)');
  expect(stdout).toContain('suggested (refined): Return early');
});

test('a confirmed nit does not vouch for a critical in doubt that it is merged with', async () => {
  const [mild, grave] = ['The query allows SQL injection', 'This query allows SQL injection'];
  const box = uncommitted({
    bug: [{ findings: [finding(mild, { severity: 'nit' })] }],
    quality: [{ findings: [finding(grave, { severity: 'critical' })] }],
    verdicts: { [grave]: { verdict: 'uncertain' } },
  });
  expect((await box.lapping(PANEL)).findings).toMatchObject([
    { severity: 'critical', uncertain: true, lenses: ['bug', 'quality'] },
  ]);
});

test('a small plain change gets bug and quality only, and the others once it has grown', async () => {
  const box = uncommitted({ bug: [{ findings: [finding('bug')] }] });
  const report = await box.lapping(PANEL);
  expect(lensesAsked(box).sort()).toEqual(['bug', 'quality']);
  expect(report).toMatchObject({ verdict: 'findings', calls: 3, panel: { lenses: ['bug', 'quality'], fixes: null } });
  expect(report.stages.find(({ name }) => name === 'security')).toMatchObject({ status: 'skipped', required: false });

  box.write({ 'half.js': 'export const half = (password) => password / 3;\n' });
  expect((await box.lapping(['resume'])).panel.lenses).toEqual(LENSES);
  expect(lensesAsked(box).slice(2).sort()).toEqual(LENSES.toSorted());
});

test('a malformed finder is asked once more; a second failure is incomplete, and resume asks that finder alone', async () => {
  const garbage = { text: 'Looks fine to me!' };
  const box = twoFiles({
    one: { bug: [garbage, { findings: [at(10, 'slight', { severity: 'minor' })] }], security: [garbage, garbage] },
  });
  const report = await box.lapping(PANEL);
  expect(report).toMatchObject({ verdict: 'incomplete', exitCode: 20, calls: 7 });
  expect(stageStatuses(report)).toMatchObject({ bug: 'findings', security: 'failed', quality: 'clean' });
  expect(report.obstacles[0].message).toContain('The security finder gave no usable review');
  expect(outcomes(report)).toEqual({ slight: 'open' });

  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', calls: 8 });
  expect(box.calls().at(-1)).toMatchObject({ lens: 'security', findings: [] });
});

test.each([
  ['crashes', { exit: 1 }],
  ['answers nonsense', { answer: { fixes: [{ id: 'F1', status: 'refined' }] } }],
  ['is at a usage limit', { exit: 75 }],
])('when the check of the fixes %s, the report goes without it and says so', async (_, turn) => {
  const box = uncommitted({ bug: [{ findings: [finding('bug', { fix: 'Divide by 2' })] }], refine: [turn] });
  const report = await box.lapping(PANEL);
  expect(report).toMatchObject({ verdict: 'findings', calls: 4, panel: { merged: 1, fixes: null } });
  expect(report.findings[0].fix).toBe('Divide by 2');
  expect(report.findings[0].fixCheck).toBeUndefined();
  expect(report.notes).toContainEqual(expect.stringContaining('The proposed fixes were not checked'));
});

test('a verifier that fails makes the panel incomplete, and nothing counts as verified', async () => {
  const slight = finding('bug', { severity: 'nit', fix: 'Divide by 2' });
  const box = uncommitted({ bug: [{ findings: [slight] }], verify: [{ exit: 1 }, { exit: 1 }] });
  expect(await box.lapping(PANEL)).toMatchObject({ verdict: 'incomplete', panel: { verified: 0, unverified: 1 } });
  expect(box.calls('refine')).toEqual([]);
  expect(await box.lapping(['resume'])).toMatchObject({
    verdict: 'pass',
    panel: { verified: 1, fixes: { unchanged: 1 } },
  });
});

test.each([
  ['the copy', 'echo more >> lines.txt'],
  ['a file and puts it back', 'cp half.js ../../aside; echo more > half.js; cat ../../aside > half.js'],
  ['the diff', 'chmod u+w ../materials/change.diff; echo more >> ../materials/change.diff'],
])("a finder that changes %s spoils every answer since, and another's retry does not hide it", async (_, spoil) => {
  const box = twoFiles({});
  const mark = (name) => `touch ${join(box.directory, name)}`;
  const later = [{ sh: waitFor(box, 'spoilt') }];
  box.agents({
    one: {
      bug: [{ sh: `${waitFor(box, 'retrying')}; ${spoil}; ${mark('spoilt')}` }],
      security: [{ text: 'garbage' }, { sh: `${mark('retrying')}; ${waitFor(box, 'spoilt')}` }],
      performance: later,
      quality: [{ ...later[0], findings: [at(1, 'unread')] }],
    },
  });
  const report = await box.lapping(PANEL);
  expect(report).toMatchObject({ verdict: 'mutated', exitCode: 40, findings: [] });
  expect(LENSES.map((lens) => stageStatuses(report)[lens])).toEqual(Array(4).fill('mutated'));
  expect(report.stopped.message).toContain('one changed the copy that they share');
  expect(box.read('lines.txt')).toBe(numberedLines(100));
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', calls: 9 });
});

test('--max-calls holds for finders that start together, and no answer is paid for twice', async () => {
  const box = twoFiles({ one: {} });
  expect(await box.lapping([...PANEL, '--max-calls', '3'])).toMatchObject({ verdict: 'paused', calls: 3 });
  expect(await box.lapping(['resume', '--max-calls', '4'])).toMatchObject({ verdict: 'pass', calls: 4 });
  expect(lensesAsked(box).sort()).toEqual(LENSES.toSorted());
});

test('after a kill, the finders that had answered are not asked again', async () => {
  const box = twoFiles({});
  const journal = `${box.root}/.git/lapping/runs/*/*.jsonl`;
  const othersEnded = `until [ "$(sed -n '/"call-ended"/p' ${journal} | sed -n '$=')" = 3 ]; do sleep 0.05; done`;
  const pidFile = join(box.directory, 'pid');
  box.agents({
    one: { bug: [{ sh: `${othersEnded}; kill -9 $(cat ${pidFile})` }], quality: [{ findings: [at(1, 'kept')] }] },
  });
  const running = box.spawn(PANEL);
  box.write({ [pidFile]: String(running.pid) });
  expect((await running).signal).toBe('SIGKILL');

  expect(outcomes(await box.lapping(['resume']))).toEqual({ kept: 'open' });
  expect(lensesAsked(box).sort()).toEqual(['bug', ...LENSES].sort());
});

test('another reviewer stands in for an optional one that is not there, but not for a required one', async () => {
  const absent = Object.fromEntries(LENSES.map((lens) => [lens, [{ exit: 69 }, { exit: 69 }]]));
  const box = twoFiles({ cheap: absent, strong: {} }, { stages: [{ agent: 'cheap', optional: true }, 'strong'] });
  const report = await box.lapping(PANEL);
  expect(report.verdict).toBe('pass');
  expect(report.stages.map(({ agent }) => agent)).toEqual(Array(4).fill('strong'));
  expect(report.notes).toContainEqual(expect.stringContaining('strong stood in as the security finder for cheap'));

  expect((await box.lapping([...PANEL, '--stages', 'cheap,strong'])).verdict).toBe('incomplete');
});

test('what one panel settled is not verified again for any finder of the next', async () => {
  const twice = [{ findings: [at(10, 'The cache is never cleared')] }];
  const box = twoFiles({
    one: {
      byRound: true,
      bug: twice,
      performance: twice,
      verdicts: { 'The cache is never cleared': { scope: 'out-of-scope' } },
    },
  });
  await box.lapping(PANEL);
  const report = await box.lapping([...PANEL, '--no-cache']);
  expect(report).toMatchObject({
    verdict: 'pass',
    calls: 4,
    findings: [{ outcome: 'deferred', lenses: ['bug', 'performance'] }],
  });
  expect(report.followUps).toHaveLength(1);
});

test('a panel without a model is refused, and one whose reviewers are not installed is incomplete', async () => {
  const box = uncommitted();
  expect((await box.lapping([...PANEL, '--stages', 'rules'])).error.message).toContain('--panel needs a model');
  box.userSettings({});
  expect(await box.lapping(PANEL)).toMatchObject({ verdict: 'incomplete', calls: 0 });
});
