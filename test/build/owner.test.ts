import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BEFORE, BUGGY, FAKE_TOKEN, FIXED, finding, numberedLines } from '../support/scenario.ts';
import {
  BAD,
  BLOCKED,
  building,
  CHECK,
  decide,
  GOOD,
  GREETING,
  HALVE,
  PLAN,
  planning,
  subjects,
  THIRDS,
  verdicts,
} from './support.ts';

// What the owner, their hooks and their checks do around a build. Every agent is scripted.

const ONCE = ['--rounds', '1'];
const ONE_STEP = { plan: '- [ ] Halve numbers\n' };
const RISKY = { plan: '- [ ] Halve the refund\n' };
const MORE = { write: { 'more.js': '// more\n' } };
const resume = (box) => box.lapping(['resume']);
const refuseRecords = (box) =>
  box.hook('pre-commit', 'case "$(git diff --cached --name-only)" in *reviews*) exit 1 ;; esac');

describe('running the command again', () => {
  test("a plan's unfinished commits are reviewed with the step, however often", async () => {
    const box = planning({ build: [BAD, MORE, GREETING] }, { grade: [BLOCKED, BLOCKED] }, ONE_STEP);
    const start = box.head();
    await box.lapping([...PLAN, ...ONCE]);
    await box.lapping([...PLAN, ...ONCE]);
    const report = await box.lapping(PLAN);
    expect(box.calls('grade').at(-1).files).toEqual(['greet.js', 'half.js', 'more.js']);
    expect(report).toMatchObject({
      base: start,
      notes: expect.arrayContaining([expect.stringContaining('have had no PASS')]),
    });
  });

  test('they stay on their branch, and the step after starts afresh', async () => {
    const options = { plan: `${RISKY.plan}- [ ] Add a greeting\n`, settings: { build: { merge: true } } };
    const box = planning({ build: [BAD, GOOD, GREETING] }, { grade: [BLOCKED] }, options);
    await box.lapping([...PLAN, ...ONCE]);
    const { build } = await box.lapping(PLAN);
    expect(build.steps[0].branch).toMatchObject({ name: 'lapping/1-halve-the-refund', base: 'main', merged: true });
    expect(box.calls('grade').at(-1).files).toEqual(['greet.js']);
  });

  test('so are commits that were amended since, under a title that was reworded', async () => {
    const box = planning({ build: [BAD, MORE] }, { grade: [BLOCKED] }, ONE_STEP);
    await box.lapping([...PLAN, ...ONCE]);
    box.git('commit', '--quiet', '--amend', '--message', 'feat: halve');
    box.write({ 'PLAN.md': '- [ ] Halve numbers properly\n' });
    await box.lapping(PLAN);
    expect(box.calls('grade').at(-1).files).toEqual(['PLAN.md', 'half.js', 'more.js']);
  });

  test('a new plan, after other work, only hears of them', async () => {
    const box = planning({ build: [BAD, GREETING] }, { grade: [BLOCKED] }, ONE_STEP);
    await box.lapping([...PLAN, ...ONCE]);
    box.commit({ 'other.js': '// other\n', 'PLAN.md': '- [ ] Add a greeting\n' }, 'Move on');
    expect((await box.lapping(PLAN)).notes).toContainEqual(expect.stringContaining('does not review them'));
    expect(box.calls('grade').at(-1).files).toEqual(['greet.js']);
  });

  test('a step that the owner finished and ticked is theirs', async () => {
    const box = planning({ build: [BAD, GREETING] }, { grade: [BLOCKED] });
    await box.lapping([...PLAN, ...ONCE]);
    box.commit({ 'half.js': FIXED, 'PLAN.md': box.read('PLAN.md').replace('[ ]', '[x]') }, 'Finish it by hand');
    await box.lapping(PLAN);
    expect(box.calls('grade').at(-1).files).toEqual(['greet.js']);
  });

  test("over a requirement's unfinished work it is refused, and resume still finds that run", async () => {
    const box = building({ build: [BAD, GOOD] }, { grade: [BLOCKED] });
    await box.lapping([...HALVE, ...ONCE]);
    for (const _ of [1, 2])
      expect(await box.lapping(HALVE)).toMatchObject({
        calls: 0,
        error: { message: expect.stringContaining('has not ended') },
      });
    expect((await decide(box, 'continue')).verdict).toBe('pass');
  });
});

describe('their own work', () => {
  test.each([
    ['before anything has landed', [GREETING], []],
    ['between rounds', [BAD, GREETING], [BLOCKED]],
  ])('moved out of the way %s, it stays theirs', async (_, build, grade) => {
    const box = building({ build }, { grade });
    box.write({ 'greet.js': '// MINE\n' });
    expect((await box.lapping(HALVE)).stopped.suggestion).toContain('git stash push --include-untracked -- FILE');
    renameSync(box.path('greet.js'), box.path('greet.mine.js'));
    expect((await resume(box)).verdict).toBe('pass');
    expect(box.status()).toBe('?? greet.mine.js');
    expect(JSON.stringify(box.calls())).not.toContain('MINE');
  });

  test('stashed and brought back, it stays theirs', async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED] });
    box.write({ 'mine.js': '// MINE\n' });
    await box.lapping([...HALVE, ...ONCE]);
    box.git('stash', 'push', '--include-untracked', '--', 'mine.js');
    await resume(box);
    box.git('stash', 'pop');
    await decide(box, 'accept');
    expect([box.committedPaths(), box.status()]).toEqual([['half.js'], '?? mine.js']);
  });

  test('once it is stashed, a mend in the same file joins the step', async () => {
    const box = planning({ build: [BAD] }, {}, { ...ONE_STEP, settings: { checks: [CHECK] } });
    box.write({ 'half.js': '// mine\n' });
    await box.lapping([...PLAN, ...ONCE]);
    box.git('stash');
    expect(verdicts(await resume(box))).toEqual(['FIX']);
    box.write({ 'half.js': FIXED });
    expect((await resume(box)).verdict).toBe('pass');
    expect([box.git('show', 'HEAD:half.js'), box.status()]).toEqual([FIXED.trim(), '']);
  });

  test.each([
    ['a plan', PLAN, 'pass'],
    ['a requirement', HALVE, 'paused'],
  ])('brought back into a file that the builder of %s has edited, it enters no commit', async (_, args, verdict) => {
    const edit = (from, to) => ({ replace: [['long.js', from, to]] });
    const files = { 'long.js': numberedLines(30) };
    const box = planning(
      { build: [edit('line 1', 'first'), edit('first', 'better')] },
      { grade: [BLOCKED] },
      { ...ONE_STEP, files },
    );
    box.write({ 'long.js': numberedLines(30, { 25: 'MINE' }) });
    box.git('add', 'long.js');
    await box.lapping([...args, ...ONCE]);
    box.git('stash', 'push', '--include-untracked', '--', 'long.js');
    await resume(box);
    box.write({ 'long.js': box.read('long.js').replace('line 25', 'MINE') });
    expect((await decide(box, 'continue')).verdict).toBe(verdict);
    expect(JSON.stringify([box.calls(), box.git('log', '--patch')])).not.toContain('MINE');
    expect(box.read('long.js')).toContain('MINE');
  });

  test.each(['helper.js', 'rates.json'])("their %s cannot turn a plan's check green", async (file) => {
    const box = planning(undefined, {}, { ...ONE_STEP, settings: { checks: [`test -e ${file}`] } });
    box.write({ [file]: '{}\n' });
    const report = await box.lapping([...PLAN, ...ONCE]);
    expect(report).toMatchObject({ verdict: 'paused', checks: [{ status: 'red', isFresh: true }] });
  });

  test.each([
    ['echo "$PWD/mine.js:1"', true],
    ['echo ./private/x.js', true],
    [`echo private/x.js:; node -e "console.log('\\n-'.repeat(300))"`, true],
    [`node -e "console.log('\\x1b[96mprivate/x.js\\x1b[0m:1')"`, true],
    ['echo "in my draft.js"', true],
    [{ run: 'echo src/own.js', cwd: 'web' }, true],
    ['echo node_modules/eq/mine.js node:internal/modules/run /private/var/x.js', false],
  ])('the output of %j is withheld from the agents: %s', async (printing, isWithheld) => {
    const check = { cwd: printing.cwd, run: `${printing.run ?? printing}; cat "$HOME/quote"; exit 1` };
    const settings = { private: ['private/**', 'internal/**'], checks: [check] };
    const box = building({ build: [GOOD, MORE] }, {}, { settings, files: { 'private/x.js': '' } });
    box.write({ 'mine.js': '', 'my draft.js': '', 'web/src/own.js': '', '../home/quote': 'QUOTED' });
    const report = await box.lapping([...HALVE, '--rounds', '2']);
    expect(report.checks[0].output).toContain('QUOTED');
    for (const role of ['grade', 'build']) expect(JSON.stringify(box.calls(role)).includes('QUOTED')).toBe(!isWithheld);
  });

  test("a stash that takes the builder's work along is noticed", async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED] });
    await box.lapping([...HALVE, ...ONCE]);
    box.git('stash');
    expect((await resume(box)).stopped.message).toContain('It may be stashed');
    box.git('stash', 'pop');
    await decide(box, 'abandon');
    expect(box.read('half.js')).toBe(BEFORE);
  });

  test('an ignored plan and an ignored folder of reviews enter no commit', async () => {
    const plan = '- [ ] Halve numbers\n  CONFIDENTIAL\n';
    const box = planning(undefined, {}, { plan, files: { '.gitignore': 'PLAN.md\n' } });
    await box.lapping(PLAN);
    expect(box.git('log', '--patch')).not.toContain('CONFIDENTIAL');
    const ignoring = planning(undefined, {}, { plan, files: { '.gitignore': 'docs/\n' } });
    const { build } = await ignoring.lapping(PLAN);
    expect([ignoring.has(build.steps[0].review), ignoring.git('ls-files', 'docs')]).toEqual([true, '']);
  });
});

describe('after the verdict', () => {
  const merging = { ...RISKY, settings: { build: { merge: true } } };

  test('a commit of theirs is said to be unreviewed, and is not merged', async () => {
    const box = planning(undefined, {}, merging);
    refuseRecords(box);
    expect((await box.lapping(PLAN)).verdict).toBe('incomplete');
    box.hook('pre-commit', 'true');
    box.write({ 'half.js': BUGGY });
    box.git('commit', '--quiet', '--message', 'Mine', 'half.js');
    expect((await resume(box)).notes).toContainEqual(expect.stringContaining('half.js changed after its verdict'));
    expect(box.git('show', 'main:half.js')).toBe(BEFORE.trim());
  });

  test('work that was reset away does not pass, and a record that was stashed is written again', async () => {
    const box = planning(undefined, {}, ONE_STEP);
    refuseRecords(box);
    await box.lapping(PLAN);
    const reviewed = box.head();
    box.hook('pre-commit', 'true');
    box.git('stash', '--include-untracked');
    box.git('reset', '--quiet', '--hard', 'HEAD^');
    expect((await resume(box)).stopped.message).toContain('which the branch no longer holds');
    box.git('reset', '--quiet', '--hard', reviewed);
    expect((await resume(box)).verdict).toBe('pass');
    expect(box.committedPaths()).toEqual(['PLAN.md', expect.stringContaining('docs/reviews/')]);
  });

  test('an accepted red check stands until a later step has run it', async () => {
    const stuck = async (checks, build) => {
      const box = planning({ build }, {}, { settings: { checks } });
      await box.lapping([...PLAN, ...ONCE]);
      return (await decide(box, 'accept')).verdict;
    };
    expect(await stuck([{ run: CHECK, paths: ['half.js'] }], [BAD, GREETING])).toBe('findings');
    expect(await stuck([CHECK], [BAD, GOOD])).toBe('pass');
  });

  test('an accept that an edit has withdrawn hides no finding', async () => {
    const raising = { raises: [THIRDS] };
    const box = building({ build: [BAD] }, { grade: [raising, raising] }, { settings: { checks: [CHECK] } });
    await box.lapping([...HALVE, ...ONCE]);
    await decide(box, 'accept');
    box.write({ 'half.js': FIXED });
    expect(await resume(box)).toMatchObject({ verdict: 'paused', findings: [{ id: 'F1', outcome: 'open' }] });
  });

  test.each(['continue', 'accept'])('a check that was mended outside the tree runs again after %s', async (choice) => {
    const box = building(undefined, {}, { settings: { checks: ['test -e ../installed'] } });
    await box.lapping([...HALVE, ...ONCE]);
    if (choice === 'accept') expect((await decide(box, choice)).verdict).toBe('findings');
    box.write({ '../installed': '' });
    expect((await (choice === 'accept' ? resume(box) : decide(box, choice))).verdict).toBe('pass');
  });

  test('an edit elsewhere does not answer for one that was held back', async () => {
    const box = building({ build: [{ write: { ...GOOD.write, '.gitignore': 'out/\n' } }] });
    await box.lapping([...HALVE, ...ONCE]);
    box.write({ 'notes.md': 'mine\n' });
    expect(verdicts(await resume(box))).toEqual(['FIX']);
  });

  test('a step that is added to the plan does not withdraw an accept', async () => {
    const box = planning({ build: [BAD, GREETING] }, { grade: [BLOCKED] }, ONE_STEP);
    await box.lapping([...PLAN, ...ONCE]);
    box.write({ 'PLAN.md': `${ONE_STEP.plan}- [ ] Add a greeting\n` });
    expect((await decide(box, 'accept')).build.steps.map(({ outcome }) => outcome)).toEqual(['accepted', 'approved']);
    expect([box.calls('grade').length, box.status()]).toEqual([2, '']);
  });

  test('a resume on another branch keeps the question', async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED] });
    await box.lapping([...HALVE, ...ONCE]);
    box.git('switch', '--quiet', '--create', 'other');
    expect((await resume(box)).verdict).toBe('error');
    box.git('switch', '--quiet', 'main');
    expect((await decide(box, 'Q1=accept')).verdict).toBe('pass');
  });

  test('a slight finding that they reopen blocks while it is raised', async () => {
    const slight = finding('The name is unclear', { severity: 'minor' });
    const box = building({ build: [GOOD, MORE] }, { grade: [{ score: 5, raises: [slight] }, { raises: [slight] }] });
    await box.lapping([...HALVE, ...ONCE]);
    expect(verdicts(await decide(box, 'F1=reopen', '--decide', 'continue'))).toEqual(['FIX', 'FIX']);
  });

  test('abandoning says what stays', async () => {
    const box = building({ build: [GREETING] }, { grade: [{ score: 2 }] });
    await box.lapping([...HALVE, ...ONCE]);
    box.write({ 'greet.js': `${box.read('greet.js')}// mine\n` });
    expect((await decide(box, 'abandon')).obstacles[0].message).toContain('stays whole: greet.js');

    const late = planning(
      { build: [BAD, { write: { 'migrations/1.sql': 'select 1;\n' } }] },
      { grade: [BLOCKED, BLOCKED] },
    );
    await late.lapping([...PLAN, '--rounds', '2']);
    expect((await decide(late, 'abandon')).obstacles[0].message).toContain('main still has the first rounds');
  });
});

describe('their hooks', () => {
  const lint = (box) =>
    box.hook('pre-commit', 'case "$(cat half.js)" in *"/ 3"*) echo "lint: no thirds"; exit 1 ;; esac');

  test('a pre-commit hook that refuses the work sends it back, and no reviewer is paid for it', async () => {
    const box = planning({ build: [BAD, GOOD] }, {}, ONE_STEP);
    lint(box);
    expect(verdicts(await box.lapping(PLAN))).toEqual(['FIX', 'PASS']);
    expect(box.calls('build')[1].previousReview).toBe('1. The pre-commit hook refuses the work.\nlint: no thirds');
    expect([box.calls('grade').length, subjects(box).slice(1)]).toEqual([
      1,
      ['Halve numbers', 'Record the review of step 1'],
    ]);
  });

  test('such work cannot be accepted, and can be abandoned', async () => {
    const box = planning({ build: [BAD] }, {}, ONE_STEP);
    lint(box);
    const before = box.state();
    expect((await box.lapping([...PLAN, ...ONCE])).questions).toMatchObject([{ choices: ['continue', 'abandon'] }]);
    expect((await decide(box, 'accept')).exitCode).toBe(2);
    await decide(box, 'abandon');
    expect(box.state()).toEqual(before);
  });

  test.each([
    ['commit-msg', 'exit 1'],
    ['pre-commit', 'no-such-linter'],
    ['pre-commit', 'echo mine.js:1: unused; exit 1'],
  ])('a %s hook that fails with `%s` is no fault of the builder', async (name, script) => {
    const box = planning(undefined, {}, ONE_STEP);
    box.hook(name, script);
    box.write({ 'mine.js': '' });
    expect(await box.lapping(PLAN)).toMatchObject({ verdict: 'incomplete', stopped: { kind: 'commit-refused' } });
    expect(box.calls('build')).toHaveLength(1);
  });

  test('one that says the same twice is put to the owner', async () => {
    const box = planning({ build: [BAD, GOOD] }, {}, ONE_STEP);
    box.hook('pre-commit', 'echo no commits to main; exit 1');
    const report = await box.lapping(PLAN);
    expect(verdicts(report)).toEqual(['FIX', 'STOP']);
    expect(report.questions[0].summary).toContainEqual(expect.stringContaining('no commits to main'));
  });

  test('a file that a hook stamps after each commit pauses nothing', async () => {
    const box = planning(undefined, {}, { files: { 'stamp.txt': '' } });
    box.hook('post-commit', 'git rev-parse HEAD > stamp.txt');
    expect((await box.lapping(PLAN)).verdict).toBe('pass');
    expect(box.status()).toBe(' M stamp.txt');
  });

  test('a secret that a hook adds reaches no reviewer', async () => {
    const box = planning(undefined, {}, ONE_STEP);
    box.hook('pre-commit', `echo "const token = '${FAKE_TOKEN}';" >> half.js; git add half.js`);
    expect((await box.lapping(PLAN)).verdict).toBe('findings');
    expect(box.calls('grade')).toEqual([]);
  });

  test('a revert that a hook held up takes no file of theirs', async () => {
    const box = planning(undefined, { grade: [BLOCKED] }, ONE_STEP);
    await box.lapping([...PLAN, ...ONCE]);
    box.hook('pre-commit', 'exit 1');
    expect((await decide(box, 'abandon')).verdict).toBe('incomplete');
    box.hook('pre-commit', 'true');
    box.write({ 'notes.js': '// mine\n' });
    await resume(box);
    expect([box.committedPaths(), box.status()]).toEqual([['half.js'], '?? notes.js']);
  });
});

describe('going round in circles', () => {
  test('a declined finding that comes back in other words is the same dispute', async () => {
    const raising = (claim) => ({ score: 6, raises: [finding(claim)] });
    const declining = { report: { declined: [{ id: 'F1', reason: 'intended' }] } };
    const grade = ['The divisor is wrong', 'Callers get a third', 'Output disagrees with the name'].map(raising);
    const report = await planning({ build: [BAD, declining, declining] }, { grade }).lapping([
      ...PLAN,
      '--rounds',
      '9',
    ]);
    expect([verdicts(report), report.findings.length]).toEqual([['FIX', 'FIX', 'STOP'], 1]);
  });

  test('an edit that only the owner may make is put to them the second time', async () => {
    const scaffold = { write: { ...GOOD.write, '.gitignore': 'out/\n' } };
    const report = await building({ build: [scaffold, scaffold] }).lapping(HALVE);
    expect(verdicts(report)).toEqual(['FIX', 'STOP']);
    expect(report.questions[0].summary).toContainEqual(expect.stringContaining('make it yourself'));
  });

  test('a finding about no one file still blocks', async () => {
    const report = await building(undefined, {
      grade: [{ raises: [{ severity: 'major', claim: 'No tests at all' }] }],
    }).lapping([...HALVE, ...ONCE]);
    expect(report.findings).toMatchObject([{ file: 'half.js', outcome: 'open' }]);
  });
});
