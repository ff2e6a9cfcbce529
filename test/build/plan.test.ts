import { describe, expect, test } from 'vitest';
import { BEFORE, FIXED, finding } from '../support/scenario.ts';
import {
  BAD,
  BLOCKED,
  building,
  CHECK,
  decide,
  GOOD,
  GREETING,
  PLAN,
  planning,
  subjects,
  THIRDS,
  TWO_STEPS,
  verdicts,
} from './support.ts';

const ONE_STEP = { plan: '1. Halve numbers\n' };
const edit = (number) => ({ write: { 'half.js': `export const half = (n) => n / 3; // try ${number}\n` } });

test('one step at a time: each is committed, reviewed, recorded and ticked before the next begins', async () => {
  const slight = finding('SLIGHT: the name is short', { severity: 'minor' });
  const box = planning({ build: [BAD, GOOD, GREETING] }, { grade: [{ score: 6, raises: [THIRDS, slight] }] });
  const before = box.state();
  const report = await box.lapping(PLAN);

  expect(report).toMatchObject({ verdict: 'pass', exitCode: 0, unreviewed: [], summary: { filesReviewed: 2 } });
  expect([verdicts(report, 0), verdicts(report, 1)]).toEqual([['FIX', 'PASS'], ['PASS']]);
  expect(box.calls().map(({ role }) => role)).toEqual(
    'criteria build grade build grade criteria build grade'.split(' '),
  );
  expect(subjects(box).slice(1)).toEqual([
    'Halve numbers',
    'Revise step 1 after its review',
    'Record the review of step 1',
    'Add a greeting',
    'Record the review of step 2',
  ]);
  expect(box.read('PLAN.md')).toBe(TWO_STEPS.replaceAll('[ ]', '[x]'));
  expect(box.status()).toBe('');

  const [first, revised, recorded, second] = report.commits;
  const grades = box.calls('grade');
  expect(grades.map(({ commit }) => commit)).toEqual([first, revised, second]);
  expect(grades.map(({ contract, files }) => [contract.goal, files])).toEqual([
    ['Halve numbers', ['half.js']],
    ['Halve numbers', ['half.js']],
    ['Add a greeting', ['greet.js']],
  ]);
  const { review } = report.build.steps[0];
  expect(review).toMatch(/^docs\/reviews\/\d{4}-\d\d-\d\d-1-halve-numbers\.md$/);
  expect(box.committedPaths(recorded)).toEqual(['PLAN.md', review]);
  for (const fact of ['**PASS** after 2 rounds', THIRDS.claim, revised.slice(0, 12)])
    expect(box.read(review)).toContain(fact);
  expect(box.read(review)).not.toContain(box.directory);

  const sentBack = box.calls('build')[1];
  expect(sentBack.previousReview).toBe(`1. F1 (major) half.js:1: ${THIRDS.claim}`);
  expect(JSON.stringify(sentBack)).not.toContain('SLIGHT');

  expect(await box.lapping(PLAN)).toMatchObject({ verdict: 'empty', exitCode: 0, calls: 0 });
  await box.lapping(['undo']);
  expect(box.state()).toEqual(before);
});

test.each([
  ['numbers', '1. Halve numbers\r\n2. Add a greeting\r\n'],
  ['headings', '# Plan\n\n## Context\n\nWhy.\n\n## Step 1: Halve numbers\n\nDetails.\n\n## Step 2: Add a greeting\n'],
  ['some boxes ticked', '- [x] Start\n- [ ] Halve numbers\n- [ ] Add a greeting'],
])('a plan written with %s is built once, and is then done', async (_, plan) => {
  const box = planning(undefined, undefined, { plan });
  expect((await box.lapping(PLAN)).build.steps.map(({ title }) => title)).toEqual(['Halve numbers', 'Add a greeting']);
  expect(box.status()).toBe('');
  expect((await box.lapping(PLAN)).verdict).toBe('empty');
});

describe('the plan file', () => {
  test('one that is uncommitted is committed first, and other uncommitted work never is', async () => {
    const box = building({ build: [GOOD, GREETING] });
    box.write({ 'PLAN.md': TWO_STEPS, 'mine.txt': 'mine\n' });
    const before = box.state();
    const { commits } = await box.lapping(PLAN);
    expect(box.committedPaths(commits[0])).toEqual(['PLAN.md']);
    expect(box.status()).toBe('?? mine.txt');
    await box.lapping(['undo']);
    expect(box.state()).toEqual(before);
  });

  test('open boxes that are no steps are named', async () => {
    const box = planning(undefined, undefined, {
      plan: '## Steps\n1. Halve numbers\n## Before release\n- [ ] Tell support\n',
    });
    expect((await box.lapping(PLAN)).notes).toContainEqual(expect.stringContaining('are not built: Tell support'));
  });

  test('one that git ignores is ticked and stays out', async () => {
    const box = planning(undefined, undefined, { files: { '.gitignore': 'PLAN.md\n' } });
    expect((await box.lapping(PLAN)).verdict).toBe('pass');
    expect(box.read('PLAN.md')).not.toContain('[ ]');
    expect(box.git('ls-files', 'PLAN.md')).toBe('');
  });

  test('the builder can neither tick it nor write a review', async () => {
    const write = { ...GOOD.write, 'PLAN.md': '- [x] all\n', 'docs/reviews/forged.md': 'PASS\n' };
    const box = planning({ build: [{ write }] });
    const report = await box.lapping([...PLAN, '--rounds', '1']);
    expect(verdicts(report)).toEqual(['FIX']);
    expect([box.read('PLAN.md'), box.has('docs')]).toEqual([TWO_STEPS, false]);
  });

  test('steps that the owner adds during a pause are built too', async () => {
    const box = planning(undefined, undefined, ONE_STEP);
    await box.lapping([...PLAN, '--max-calls', '1']);
    box.write({ 'PLAN.md': '1. Halve numbers\n2. Add a greeting\n' });
    expect((await box.lapping(['resume', '--max-calls', '9'])).build.steps).toHaveLength(2);
  });

  test('with none, the first step drafts one, and nothing is built until the owner approves', async () => {
    const steps = [{ title: 'Halve numbers', details: 'By two.' }, { title: 'Add a greeting' }];
    const box = building({ plan: [{ answer: { steps } }], build: [GOOD] });
    const start = box.head();
    const paused = await box.lapping([...PLAN, '--yes', 'A small library']);
    expect(paused).toMatchObject({ exitCode: 30, questions: [{ id: 'Q1', choices: ['approve'] }], calls: 1 });
    expect([box.head(), box.status()]).toEqual([start, '?? PLAN.md']);
    expect((await box.lapping(['resume', '--yes'])).exitCode).toBe(30);
    box.write({ 'PLAN.md': box.read('PLAN.md').replace(/.*Add a greeting.*\n?/, '') });
    expect((await decide(box, 'Q1=approve')).build.steps).toMatchObject([
      { title: 'Halve numbers', outcome: 'approved' },
    ]);
    expect(box.status()).toBe('');
  });

  test('after init, a plain `lapping build` drafts it, and undo removes the draft', async () => {
    const box = building({ plan: [{ answer: { steps: [{ title: 'Halve numbers' }] } }] });
    expect((await box.lapping(['init', '--build', '--yes'])).exitCode).toBe(0);
    expect((await box.lapping(['build', '--trust'])).questions).toMatchObject([{ kind: 'plan' }]);
    await box.lapping(['undo']);
    expect(box.has('PLAN.md')).toBe(false);
  });

  test.each([
    [['build', '--plan', 'PLNA.md'], 'There is no plan PLNA.md'],
    [['build', '--plan', 'half.js'], 'half.js'],
    [['build', '--plan', '../home/.gitconfig'], 'not a path inside the working tree'],
    [[...PLAN, 'and more'], 'both a requirement and a plan'],
    [[...PLAN, '--no-commit'], 'does not go with a plan'],
  ])('%j is refused before any call', async (args, cause) => {
    const box = planning();
    expect(await box.lapping(args)).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining(cause) } });
    expect(box.calls()).toEqual([]);
  });
});

describe('the commit is what is judged', () => {
  test('what a hook rewrites is in what the reviewer and the checks see', async () => {
    const box = planning({ build: [BAD] }, {}, { ...ONE_STEP, settings: { checks: [CHECK] } });
    box.hook('pre-commit', `sed -i.bak 's|/ 3|/ 2|' half.js; rm half.js.bak; git add half.js`);
    const report = await box.lapping(PLAN);
    expect(report).toMatchObject({ verdict: 'pass', unreviewed: [] });
    expect(box.calls('grade')[0].diff).toContain('n / 2');
  });

  test("with a setup command the checks run in a fresh copy, where the owner's files cannot help", async () => {
    const settings = {
      setup: 'touch installed',
      checks: ['test -e installed && test -e helper.js && git rev-parse HEAD > "$HOME/checked"'],
    };
    const box = planning({ build: [GOOD] }, {}, { ...ONE_STEP, settings });
    box.write({ 'helper.js': '// not committed\n' });
    expect(verdicts(await box.lapping([...PLAN, '--rounds', '1']))).toEqual(['FIX']);
    box.commit({}, 'Add the helper');
    const report = await box.lapping(['resume']);
    expect(report.verdict).toBe('pass');
    expect(box.read('../home/checked').trim()).toBe(box.git('rev-parse', 'HEAD^'));
    expect(box.has('installed')).toBe(false);
  });

  test('a setup command that fails is a broken build', async () => {
    const box = planning(undefined, {}, { settings: { setup: 'echo no such package; exit 1', checks: ['true'] } });
    const report = await box.lapping([...PLAN, '--rounds', '1']);
    expect(report.checks).toMatchObject([{ status: 'red', output: expect.stringContaining('no such package') }]);
    expect(verdicts(report)).toEqual(['FIX']);
  });

  test("a repository's setup command needs trust", async () => {
    const box = planning(
      undefined,
      {},
      { files: { '.lapping.jsonc': '{ "setup": "touch x", "build": { "push": true } }' } },
    );
    expect((await box.lapping(PLAN)).error.message).toMatch(/run `touch x` to set up a fresh copy; push the branches/);
  });
});

describe('what blocks', () => {
  test("the reviewer is told the list and the owner's additions, and style does not block", async () => {
    const style = finding('Use two spaces', { category: 'style' });
    const settings = { build: { blockers: ['a string that is not translated'] } };
    const box = planning(undefined, { grade: [{ raises: [style] }] }, { ...ONE_STEP, settings });
    expect(await box.lapping(PLAN)).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'deferred' }] });
    const listed = [
      'stored data',
      'privacy',
      'wrong result',
      'broken build',
      'only the reported case',
      'decision that is recorded',
      'scope creep',
      'records not updated',
      'not translated',
    ];
    for (const blocker of listed) expect(box.calls('grade')[0].prompt).toContain(blocker);
  });

  const testing = (expression) => `import { half } from '../half.js';\nprocess.exit(${expression} ? 0 : 1);\n`;
  const bugFix = (turns, settings = {}) =>
    planning(
      { build: turns },
      {},
      {
        plan: '- [ ] Fix the bug in half()\n',
        files: {
          'package.json': '{ "type": "module" }',
          'test/half.test.js': testing('half'),
          '.gitignore': 'local\n',
        },
        settings: { checks: ['node test/half.test.js'], ...settings },
      },
    );
  const withTest = (expression) => ({ write: { ...GOOD.write, 'test/half.test.js': testing(expression) } });

  test.each([[{}], [{ setup: 'true' }]])('a bug fix whose tests pass on the old code, with %j', async (settings) => {
    const box = bugFix([GOOD, withTest('half(0) === 0'), withTest('half(4) === 2')], settings);
    const report = await box.lapping(PLAN);
    expect(report.build.steps[0].rounds.map(({ verdict, oldCode }) => [verdict, oldCode])).toEqual([
      ['FIX', 'passes'],
      ['FIX', 'passes'],
      ['PASS', 'fails'],
    ]);
    expect(box.calls('build')[2].previousReview).toContain('Its tests (test/half.test.js) pass on the old code too');
    expect(box.read('half.js')).toBe(FIXED);
  });

  test('a copy that fails with any code is no proof, and the report says so', async () => {
    const box = bugFix([withTest('half(0) === 0')], { checks: ['test -e local && node test/half.test.js'] });
    box.write({ local: '' });
    const report = await box.lapping(PLAN);
    expect(report.build.steps[0].rounds).toMatchObject([{ oldCode: 'untried' }]);
    expect(report.notes).toContainEqual(expect.stringContaining('were not run against the old code'));
  });

  test('a tester tries only risky steps, and what it finds blocks', async () => {
    const plan = '- [ ] Halve the refund\n- [ ] Add a greeting\n';
    const others = { breaker: { test: [{ findings: [THIRDS] }] } };
    const box = planning(
      { build: [BAD, GOOD, GREETING] },
      {},
      { plan, others, settings: { tester: 'breaker', build: { branchFor: 'never' } } },
    );
    const report = await box.lapping(PLAN);
    expect(verdicts(report)).toEqual(['FIX', 'PASS']);
    expect(report.findings).toMatchObject([{ sources: ['breaker'], outcome: 'fixed' }]);
    expect(box.calls('test').map(({ contract, topics }) => [contract.goal, topics])).toEqual(
      Array(2).fill(['Halve the refund', ['money']]),
    );
  });

  test('a tester only reads, and one that fails is said to have', async () => {
    const others = { breaker: { test: [{ write: { 'x.js': '' } }, { exit: 1 }] } };
    const box = planning(undefined, {}, { plan: '- [ ] Halve the refund\n', others, settings: { tester: 'breaker' } });
    expect((await box.lapping(PLAN)).verdict).toBe('mutated');
    const report = await box.lapping(['resume']);
    expect(box.read(report.build.steps[0].review)).toContain('The tester did not make its pass');
  });
});

describe('STOP', () => {
  const MANY = [...PLAN, '--rounds', '9'];

  test("on the reviewer's word it pauses with a summary, and the next step does not begin", async () => {
    const box = planning(undefined, { grade: [{ extra: { stop: 'the plan contradicts decision 4' } }] });
    const report = await box.lapping(PLAN);
    expect(report).toMatchObject({
      exitCode: 30,
      questions: [{ text: expect.stringContaining('contradicts decision 4') }],
    });
    expect(report.questions[0].summary).toContain("The builder's last report: Scripted work");
    expect([verdicts(report), box.read('PLAN.md'), box.calls('build').length]).toEqual([['STOP'], TWO_STEPS, 1]);
  });

  test('it follows by itself when a problem returns twice, in other words or after a gap', async () => {
    const other = { score: 6, raises: [finding('Negative input throws', { line: 1 })] };
    const reworded = { score: 6, raises: [finding('Still wrong', { repeats: 'F1' })] };
    const box = planning({ build: [1, 2, 3, 4].map(edit) }, { grade: [BLOCKED, other, BLOCKED, reworded] });
    const report = await box.lapping(MANY);
    expect(verdicts(report)).toEqual(['FIX', 'FIX', 'FIX', 'STOP']);
    expect(report.questions[0].text).toContain('a problem has returned twice: F1');
  });

  test('and when a check stays red', async () => {
    const box = planning({ build: [1, 2, 3].map(edit) }, {}, { settings: { checks: [CHECK] } });
    expect(verdicts(await box.lapping(MANY))).toEqual(['FIX', 'FIX', 'STOP']);
  });

  test('and when the two disagree twice, with both sides in the summary', async () => {
    const other = finding('Negative input throws a RangeError');
    const declining = (id) => ({ report: { declined: [{ id, reason: 'that is as specified' }] } });
    const grade = [BLOCKED, { score: 6, raises: [THIRDS, other] }, { score: 6, raises: [other] }];
    const box = planning({ build: [BAD, declining('F1'), declining('F2')] }, { grade });
    const report = await box.lapping(MANY);
    expect(verdicts(report)).toEqual(['FIX', 'FIX', 'STOP']);
    expect(report.questions[0].text).toContain('disagreed twice');
    expect(report.questions[0].summary).toContainEqual(
      expect.stringMatching(/RangeError.*declined: that is as specified/),
    );
  });

  test('accept records that there was no PASS, and goes on', async () => {
    const box = planning({ build: [BAD, GREETING] }, { grade: [BLOCKED] });
    await box.lapping([...PLAN, '--rounds', '1']);
    const report = await decide(box, 'accept');
    expect(report.build.steps.map(({ outcome }) => outcome)).toEqual(['accepted', 'approved']);
    expect(box.read(report.build.steps[0].review)).toContain('**Accepted by the owner** after 1 round, without a PASS');
    expect(box.calls('build')[1].findings).toEqual([]);
  });

  test('a plan that ends on an accepted red check does not pass', async () => {
    const box = planning({ build: [BAD] }, {}, { ...ONE_STEP, settings: { checks: [CHECK] } });
    await box.lapping([...PLAN, '--rounds', '1']);
    expect(await decide(box, 'Q1=accept')).toMatchObject({ verdict: 'findings', checks: [{ status: 'red' }] });
  });

  test('abandon reverts the step with a new commit, keeps the steps before it, and commits no edit of the owner', async () => {
    const box = planning(undefined, { grade: [{}, { score: 2 }] });
    await box.lapping([...PLAN, '--rounds', '1']);
    box.write({ 'mine.js': '// mine\n' });
    expect((await decide(box, 'Q1=abandon')).verdict).toBe('findings');
    expect(subjects(box).slice(-2)).toEqual(['Add a greeting', 'Revert step 2, which was abandoned']);
    expect([box.has('greet.js'), box.read('half.js'), box.status()]).toEqual([false, FIXED, '?? mine.js']);
    expect(box.read('PLAN.md')).toContain('- [x] Halve numbers\n- [ ] Add a greeting');
  });
});

describe('REFUSED', () => {
  const REFUSING = { answer: { refused: 'I will not review this' } };

  test.each([[REFUSING], [{ text: "I'm sorry, but I can't help with that." }]])(
    '%j switches the model for that one review',
    async (turn) => {
      const box = planning(undefined, { grade: [turn] }, { others: { spare: {} } });
      const report = await box.lapping(PLAN);
      expect(report.verdict).toBe('pass');
      expect(box.calls('grade').map(({ agent, round }) => [agent, round])).toEqual([
        ['judge', 1],
        ['spare', 1],
        ['judge', 1],
      ]);
      expect(box.read(report.build.steps[0].review)).toMatch(/REFUSED by judge-1.*Reviewed by spare/s);
    },
  );

  test("the builder's own model is the last resort, with a warning", async () => {
    const box = planning(
      undefined,
      { grade: [REFUSING] },
      { ...ONE_STEP, others: { spare: { grade: [{ exit: 69 }] } } },
    );
    expect((await box.lapping(PLAN)).notes).toContainEqual(expect.stringContaining('the same model, maker-1'));
    expect(box.calls('grade').map(({ agent }) => agent)).toEqual(['judge', 'spare', 'maker']);
  });

  test('when every model refuses, nothing passes, whatever scores came with it', async () => {
    const box = planning(undefined, { grade: [{ score: 10, extra: { refused: 'no' } }] }, ONE_STEP);
    expect(await box.lapping([...PLAN, '--stages', 'judge'])).toMatchObject({ verdict: 'incomplete', exitCode: 20 });
    expect(box.read('PLAN.md')).toBe(ONE_STEP.plan);
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
  });
});

describe('branches', () => {
  const plan = '- [ ] Halve the refund\n- [ ] Add a greeting\n';
  const BRANCH = 'lapping/1-halve-the-refund';
  const current = (box) => box.git('branch', '--show-current');

  /** A SCRIPTED `gh`, which logs its arguments. */
  function withGh(box) {
    const [log, merged] = [box.path('../gh.log'), box.path('../merged')];
    const script = `#!/bin/sh
echo "$@" >> ${log}
case "$2" in
  list) echo '[]' ;;
  create) echo https://example.invalid/o/r/pull/7 ;;
  merge) touch ${merged} ;;
  view) state=OPEN; [ -e ${merged} ] && state=MERGED; echo "{\\"state\\":\\"$state\\",\\"headRefOid\\":\\"$(git rev-parse HEAD)\\"}" ;;
esac
`;
    box.write({ [`${box.bin}/gh`]: script }, 0o755);
    return () => (box.has(log) ? box.read(log).trim().split('\n') : []);
  }

  test('a risky step goes on one with its text ready, the next stacks on it, and nothing leaves the machine', async () => {
    const box = planning(undefined, {}, { plan });
    const [remote, gh] = [box.addRemote(), withGh(box)];
    const before = box.state();
    const report = await box.lapping(PLAN);

    expect(report.build.steps.map(({ branch }) => branch)).toMatchObject([
      { name: BRANCH, base: 'main', merged: false },
      { name: 'lapping/2-add-a-greeting', base: BRANCH, merged: false },
    ]);
    expect(box.read(report.build.steps[0].branch.pullRequestFile)).toMatch(
      /^Step 1 of `PLAN.md`. \*\*PASS\*\*.*## Done when/s,
    );
    expect(box.git('show', 'main:half.js')).toBe(BEFORE.trim());
    expect([box.git('--git-dir', remote, 'branch', '--format=%(refname:short)'), gh()]).toEqual(['main', []]);

    box.git('switch', '--quiet', 'main');
    expect(await box.lapping(PLAN)).toMatchObject({
      calls: 0,
      error: { message: expect.stringContaining(`done already, on the branch ${BRANCH}`) },
    });
    box.git('switch', '--quiet', '-');
    expect((await box.lapping(['undo'])).exitCode).toBe(0);
    expect(box.state()).toEqual(before);
  });

  test.each([
    ['by its paths', { write: { 'migrations/1.sql': 'select 1;\n' } }, {}, undefined, true],
    ["on a model's word", GOOD, { brief: { topics: ['security'] } }, undefined, true],
    ["by the owner's word", GOOD, {}, ['number'], true],
    ["by the owner's glob", GOOD, {}, ['*.js'], true],
    ['always', GOOD, {}, 'always', true],
    ['not by default', GOOD, {}, undefined, false],
    ['not when the policy leaves the topic out', GOOD, { brief: { topics: ['security'] } }, ['money'], false],
  ])('a step matches %s', async (_, turn, judge, branchFor, isOnBranch) => {
    const box = planning({ build: [turn] }, judge, { ...ONE_STEP, settings: { build: { branchFor } } });
    await box.lapping(PLAN);
    expect(current(box)).toBe(isOnBranch ? 'lapping/1-halve-numbers' : 'main');
  });

  test('merging, once turned on, follows a PASS and not an accept', async () => {
    const options = { plan, settings: { build: { merge: true } } };
    const box = planning(undefined, {}, options);
    const before = box.state();
    expect((await box.lapping(PLAN)).build.steps).toMatchObject([
      { branch: { merged: true } },
      { outcome: 'approved' },
    ]);
    expect([current(box), box.git('show', 'main:half.js'), box.status()]).toEqual(['main', FIXED.trim(), '']);
    await box.lapping(['undo']);
    expect(box.state()).toEqual(before);

    const accepted = planning(undefined, { grade: [BLOCKED] }, options);
    await accepted.lapping([...PLAN, '--rounds', '1']);
    await decide(accepted, 'Q1=accept');
    expect(accepted.git('show', 'main:half.js')).toBe(BEFORE.trim());
  });

  test('pushing, opening and merging through gh, once turned on', async () => {
    const box = planning(
      undefined,
      {},
      { plan, settings: { build: { push: true, openPullRequest: true, merge: true } } },
    );
    const [remote, gh] = [box.addRemote(), withGh(box)];
    const report = await box.lapping(PLAN);
    const [{ branch, commits }] = report.build.steps;
    expect(branch).toMatchObject({
      pushedTo: 'origin',
      pullRequest: 'https://example.invalid/o/r/pull/7',
      merged: true,
    });
    expect(box.git('--git-dir', remote, 'rev-parse', BRANCH)).toBe(commits.at(-1));
    expect(gh().filter((call) => /^pr (create|merge)/.test(call))).toEqual([
      expect.stringContaining(`--base=main --title=Halve the refund --body-file=${branch.pullRequestFile}`),
      expect.stringContaining(`--match-head-commit=${commits.at(-1)}`),
    ]);
    expect(current(box)).toBe('main');
  });

  test('a push that fails stops the run, which can go on without it', async () => {
    const box = planning(undefined, {}, { plan, settings: { build: { push: true, merge: true } } });
    expect(await box.lapping(PLAN)).toMatchObject({ verdict: 'incomplete', stopped: { kind: 'unpublished' } });
    box.write({ 'mine.txt': 'mine\n' });
    expect((await box.lapping(['resume', '--skip', 'publish'])).verdict).toBe('pass');
    expect([box.git('show', 'main:half.js'), box.status()]).toEqual([BEFORE.trim(), '?? mine.txt']);
  });

  test('an abandoned step leaves its branch behind, and the main line as it was', async () => {
    const box = planning(undefined, { grade: [BLOCKED] }, { plan });
    const start = box.head();
    await box.lapping([...PLAN, '--rounds', '1']);
    await decide(box, 'Q1=abandon');
    expect([current(box), box.head(), box.status()]).toEqual(['main', start, '']);
    expect(box.git('show', `${BRANCH}^:half.js`)).toBe(FIXED.trim());
  });
});
