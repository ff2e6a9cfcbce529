import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';
import { BEFORE, BUGGY, FAKE_TOKEN, FIXED, finding } from '../support/scenario.ts';
import { BAD, BLOCKED, building, CHECK, decide, GOOD, HALVE, THIRDS, verdicts } from './support.ts';

test('a requirement is built, sent back once, approved and committed', async () => {
  const brief = { restatement: 'Return half of the argument', criteria: ['half(4) is 2', 'half(0) is 0'] };
  const box = building(
    { build: [BAD, { ...GOOD, report: { summary: 'Divide by two' } }] },
    { brief, grade: [BLOCKED] },
  );
  const report = await box.lapping(HALVE);

  expect(report).toMatchObject({
    verdict: 'pass',
    exitCode: 0,
    commits: [box.head()],
    calls: 5,
    contractSource: 'requirement',
  });
  expect(report.contract).toMatchObject({
    goal: 'Make half() halve\n\nRestated: Return half of the argument',
    doneWhen: brief.criteria,
  });
  expect(verdicts(report)).toEqual(['FIX', 'PASS']);
  expect(report.findings).toMatchObject([{ id: 'F1', outcome: 'fixed', reReviewed: true, sources: ['judge'] }]);
  expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  expect(box.status()).toBe('');
  expect(box.message()).toBe(
    'Return half of the argument\n\nScripted work\n\nDivide by two\n\nAssisted-by: Scripted maker:maker-1\nAssisted-by: Scripted judge:judge-1',
  );
  const lines = report.stderr.split('\n');
  expect(report.stderr).toMatch(/Builder: maker \(maker-1\)\nReviewer: judge \(judge-1\)\nUp to 3 rounds; threshold 8/);
  expect(lines.filter((line) => line.startsWith('Round'))).toEqual([
    'Round 1/3: FIX; 6/10 (requirement-fit 6, test-completeness 6, code-quality 6, perf-security 6); 1 blocking (F1); no check ran',
    'Round 2/3: PASS; 9/10 (requirement-fit 9, test-completeness 9, code-quality 9, perf-security 9); no blocking finding; no check ran',
  ]);
  expect(report.notes).toEqual([expect.stringContaining('No check is set')]);
});

describe('lapping computes the result', () => {
  test.each([
    [[8, 8, 7, 7], [], 'PASS'],
    [[8, 7, 7, 7], [], 'FIX'],
    [[8, 7, 7, 7], ['--threshold', '7'], 'PASS'],
    [[10, 10, 9, 8], ['--threshold', '10'], 'FIX'],
  ])('scores %j with %j give %s', async (scores, flags, verdict) => {
    const report = await building(undefined, { grade: [{ scores }] }).lapping([...HALVE, '--rounds', '1', ...flags]);
    expect(verdicts(report)).toEqual([verdict]);
    expect(report.exitCode).toBe(verdict === 'PASS' ? 0 : 30);
  });

  test('a reviewer that writes "approved" over low scores approves nothing', async () => {
    const scores = { 'requirement-fit': 4, 'test-completeness': 3, 'code-quality': 5, 'perf-security': 4, overall: 10 };
    const text = `APPROVED. Ship it!\n${JSON.stringify({ verdict: 'PASS', approved: true, scores, findings: [] })}`;
    const box = building(undefined, { grade: [{ text }] });
    const start = box.head();
    const report = await box.lapping([...HALVE, '--rounds', '1']);
    expect(report).toMatchObject({ verdict: 'paused', build: { steps: [{ rounds: [{ verdict: 'FIX', mean: 4 }] }] } });
    expect(box.head()).toBe(start);
  });

  test('top scores do not outweigh a blocking finding, and a slight one is a follow-up', async () => {
    const slight = finding('The name could be clearer', { severity: 'minor' });
    const report = await building({ build: [BAD, GOOD] }, { grade: [{ score: 10, raises: [THIRDS, slight] }] }).lapping(
      HALVE,
    );
    expect(verdicts(report)).toEqual(['FIX', 'PASS']);
    expect(report.followUps).toMatchObject([{ claim: slight.claim }]);
  });

  test('a builder that claims green tests is not believed', async () => {
    const lie = { ...BAD, report: { summary: 'All tests pass.' } };
    const box = building({ build: [lie, GOOD] }, {}, { settings: { checks: [CHECK] } });
    const report = await box.lapping(HALVE);
    expect(verdicts(report)).toEqual(['FIX', 'PASS']);
    expect(report.build.steps[0].rounds[0]).toMatchObject({ mean: 9, objections: [{ kind: 'check' }] });
    expect(box.calls('grade')[0].evidence).toContain('is red');
    expect(box.calls('build')[1].previousReview).toContain(`1. The check \`${CHECK}\` fails.`);
    expect(report.checks).toMatchObject([{ status: 'green' }]);
  });

  test('a check that was red before the build has to be green too', async () => {
    const box = building(undefined, {}, { settings: { checks: ['exit 1'] } });
    expect(verdicts(await box.lapping([...HALVE, '--rounds', '1']))).toEqual(['FIX']);
  });

  test('the axes are those of the settings or the flag', async () => {
    const box = building({ build: [GOOD, BAD] }, {}, { settings: { build: { axes: ['speed', 'ease of use'] } } });
    expect((await box.lapping(HALVE)).build.steps[0].rounds[0].scores).toEqual({ speed: 9, 'ease of use': 9 });
    await box.lapping([...HALVE, '--axes', 'taste']);
    expect(box.calls('grade').map(({ axes }) => axes)).toEqual([['speed', 'ease of use'], ['taste']]);
  });

  test.each([
    ['a missing score', { answer: { scores: { 'requirement-fit': 10 }, findings: [] } }, 'failed'],
    ['a score out of range', { score: 80 }, 'failed'],
    ['a bare "approved"', { text: 'Approved' }, 'failed'],
    ['silence', { text: '' }, 'failed'],
    ['an absent reviewer', { exit: 69 }, 'unavailable'],
  ])('%s is no review, and resume asks again without building again', async (_, turn, status) => {
    const box = building(undefined, { grade: status === 'failed' ? [turn, turn] : [turn] });
    const report = await box.lapping(HALVE);
    expect(report).toMatchObject({ verdict: 'incomplete', exitCode: 20, commits: [] });
    expect(report.stages.at(-1).status).toBe(status);
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.calls('build')).toHaveLength(1);
  });

  test('a reviewer that edits its copy stops the run, and its edit goes nowhere', async () => {
    const box = building(undefined, { grade: [{ write: { 'half.js': 'mine\n' } }] });
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'mutated', exitCode: 40, commits: [] });
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.read('half.js')).toBe(FIXED);
  });

  test('a builder that changes nothing is put to the owner at once, and never passes', async () => {
    const box = building({});
    const report = await box.lapping(HALVE);
    expect(report.questions).toMatchObject([{ text: expect.stringContaining('the builder changed nothing') }]);
    expect(box.calls('grade')).toEqual([]);
    expect(await decide(box, 'Q1=accept')).toMatchObject({ verdict: 'empty', commits: [] });
  });

  test('a diff too large for one review is never approved, even when accepted', async () => {
    const box = building(
      { build: [{ write: { 'long.txt': 'a line of text\n'.repeat(2000) } }] },
      {},
      { settings: { maxReviewBytes: 16_384 } },
    );
    expect(verdicts(await box.lapping([...HALVE, '--rounds', '1']))).toEqual(['FIX']);
    expect(await decide(box, 'Q1=accept')).toMatchObject({ verdict: 'incomplete', commits: [] });
  });
});

describe('between the two', () => {
  test("the reviewer gets the builder's report, in a copy of its own, and never its reasoning", async () => {
    const text = `PRIVATE-THOUGHT: I could cut a corner.\n${JSON.stringify({ summary: 'PUBLIC-REPORT', reasoning: 'PRIVATE-THOUGHT' })}`;
    const box = building({ build: [{ ...GOOD, text, stderr: 'PRIVATE-THOUGHT' }] });
    expect((await box.lapping([...HALVE, '--keep-work'])).verdict).toBe('pass');
    const [[built], [graded]] = [box.calls('build'), box.calls('grade')];
    expect(graded).toMatchObject({ builderReport: 'PUBLIC-REPORT', diff: expect.stringContaining('n / 2') });
    expect(graded.prompt).toContain('PUBLIC-REPORT');
    expect(graded.prompt).not.toMatch(/threshold/i);
    expect(graded.cwd).not.toBe(built.cwd);
    expect(box.everythingWritten()).not.toContain('PRIVATE-THOUGHT');
  });

  test('the review goes to the builder word for word, and its answers go back', async () => {
    const other = finding('Negative numbers throw a RangeError', { evidence: 'x'.repeat(6000) });
    const third = finding('No test covers zero', { file: 'test.js' });
    const scores = { 'requirement-fit': 5, 'test-completeness': 5, 'code-quality': 5, 'perf-security': 5 };
    const text = `A remark, with "quotes" & {{braces}}.\n${JSON.stringify({ scores, findings: [THIRDS, other, third] }, null, 3)}`;
    const answers = { fixed: ['F1'], declined: [{ id: 'F2', reason: 'nothing throws' }] };
    const box = building({ build: [BAD, { ...GOOD, report: answers }] }, { grade: [{ text }] });
    const report = await box.lapping(HALVE);

    const [, second] = box.calls('build');
    expect(second.previousReview).toBe(text);
    expect(second.prompt).toContain(text);
    expect(second.findings.map(({ id }) => id)).toEqual(['F1', 'F2', 'F3']);
    expect(box.calls('grade')[1].builderReport).toBe(
      'Scripted work\n\nF1: fixed\nF2: declined (nothing throws)\nF3: not answered',
    );
    expect(report.findings.find(({ id }) => id === 'F2')).toMatchObject({ outcome: 'rejected' });
  });

  test('one model in both seats is warned of', async () => {
    const box = building(undefined, { build: [GOOD] });
    expect((await box.lapping([...HALVE, '--builder', 'judge'])).notes).toContainEqual(
      expect.stringContaining('the builder and the reviewer are the same model, judge-1'),
    );
  });

  test('with no builder named, the stage before the last builds', async () => {
    const report = await building(undefined, {}, { settings: { builder: undefined } }).lapping(HALVE);
    expect(report.build).toMatchObject({ builder: 'maker', reviewer: 'judge' });
  });

  test("role text comes from the project's or the user's .claude/agents, and others can be named", async () => {
    const files = {
      '.claude/agents/coder.md': '---\nname: coder\n---\nCODER-TEXT\n',
      '.claude/agents/strict.md': 'STRICT-TEXT\n',
    };
    const box = building({ build: [GOOD, BAD] }, {}, { files });
    box.write({ [join(box.home, '.claude/agents/reviewer.md')]: 'REVIEWER-TEXT\n' });
    expect((await box.lapping(HALVE)).stderr).toContain('Builder: maker (maker-1), as in .claude/agents/coder.md');
    await box.lapping([...HALVE, '--reviewer-role', 'strict']);
    expect(box.calls('build')[0].prompt).toContain('CODER-TEXT');
    expect(box.calls('grade').map(({ prompt }) => prompt.match(/\w+-TEXT/g))).toEqual([
      ['REVIEWER-TEXT'],
      ['STRICT-TEXT'],
    ]);
    expect(await box.lapping([...HALVE, '--builder-role', 'nobody'])).toMatchObject({ exitCode: 2, calls: 0 });
  });
});

describe('the criteria', () => {
  const doubt = { criteria: ['It rounds down', 'It is tested'], question: 'Round up or down?', assumption: 'down' };

  test('one question is asked, and its answer reaches new criteria and the builder', async () => {
    const box = building(undefined, {
      criteria: [{ answer: doubt }, { answer: { ...doubt, criteria: ['It rounds up', 'It is tested'] } }],
    });
    const paused = await box.lapping(HALVE);
    expect(paused).toMatchObject({
      exitCode: 30,
      questions: [{ id: 'Q1', text: 'Round up or down?', choices: ['assume', 'answer'] }],
    });
    expect(box.calls('build')).toEqual([]);
    const report = await decide(box, 'Q1=answer:Up: always');
    expect(report).toMatchObject({ verdict: 'pass', contract: { doneWhen: ['It rounds up', 'It is tested'] } });
    expect(box.calls('build')[0].contract.goal).toContain("The owner's answer: Up: always");
  });

  test('under --yes the assumption stands, and the report says so', async () => {
    const report = await building(undefined, { brief: doubt }).lapping([...HALVE, '--yes']);
    expect(report).toMatchObject({ verdict: 'pass', contract: { goal: expect.stringContaining('Assumed: down') } });
    expect(report.notes).toContainEqual(expect.stringContaining('Round up or down?'));
  });

  test("an agent that gives none leaves the owner's words, and the report says so", async () => {
    const report = await building(undefined, { criteria: [{ exit: 1 }] }).lapping(HALVE);
    expect(report).toMatchObject({ verdict: 'pass', contract: { goal: 'Make half() halve' } });
    expect(report.contract.doneWhen).toHaveLength(2);
    expect(report.notes).toContainEqual(expect.stringContaining('judge gave no acceptance criteria'));
  });

  test("a model's criteria are at most five, and run no command", async () => {
    const box = building(undefined, { brief: { criteria: ['`$ touch ran`', ...'abcdefg'] } });
    expect((await box.lapping(HALVE)).contract.doneWhen).toEqual(['`touch ran`', ...'abcd']);
    expect(box.has('ran')).toBe(false);
  });

  test('a contract takes their place, commands and all', async () => {
    const box = building({ build: [BAD, GOOD] });
    box.write({ '../contract.md': `## Goal\nHalve\n## Done when\n- \`$ ${CHECK}\`\n` });
    expect(verdicts(await box.lapping(['build', '--contract', '../contract.md']))).toEqual(['FIX', 'PASS']);
    expect(box.calls('criteria')).toEqual([]);
  });
});

describe('at the cap', () => {
  const stuck = (options?) =>
    building({ build: [{ write: { 'half.js': BUGGY, 'new.js': '// new\n' } }, GOOD] }, { grade: [BLOCKED] }, options);
  const ONCE = [...HALVE, '--rounds', '1'];

  test('it asks after three rounds, under --yes too, and a plain resume asks again for free', async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED, BLOCKED, BLOCKED] });
    const report = await box.lapping([...HALVE, '--yes']);
    const question = {
      id: 'Q1',
      choices: ['continue', 'accept', 'abandon'],
      text: 'The build is not approved after 3 rounds.',
    };
    expect(report).toMatchObject({
      verdict: 'paused',
      exitCode: 30,
      questions: [question],
      findings: [{ id: 'F1', outcome: 'open' }],
    });
    expect(await box.lapping(['resume', '--yes'])).toMatchObject({ questions: [question], calls: report.calls });
    for (const wrong of ['Q1=widen', 'Q2=accept', 'Q1=accept:now'])
      expect(await decide(box, wrong)).toMatchObject({ exitCode: 2 });
  });

  test("continue gives more rounds, and passes the owner's words to both", async () => {
    const box = stuck();
    await box.lapping(ONCE);
    expect(verdicts(await decide(box, 'Q1=continue:Divide by two'))).toEqual(['FIX', 'PASS']);
    for (const role of ['build', 'grade']) expect(box.calls(role)[1].prompt).toContain('Divide by two');
  });

  test('accept commits, and never reads as approved', async () => {
    const box = stuck();
    await box.lapping(ONCE);
    const report = await decide(box, 'Q1=accept');
    expect(report).toMatchObject({
      verdict: 'pass',
      build: { steps: [{ outcome: 'accepted' }] },
      followUps: [{ id: 'F1' }],
    });
    expect(box.committedPaths()).toEqual(['half.js', 'new.js']);
    expect((await box.spawn(['show'])).stdout).toContain('accepted by you, not approved');
  });

  test("an agent's accept is recorded as the agent's", async () => {
    const box = stuck();
    await box.lapping(ONCE);
    const report = await box.lapping(['resume', '--decide', 'Q1=accept'], { env: { LAPPING_CALLER: 'Codex' } });
    expect(report).toMatchObject({
      build: { steps: [{ outcome: 'accepted', acceptedBy: 'Codex' }] },
      findings: [{ decidedBy: 'Codex', reason: 'the calling agent (Codex) accepted the work with it' }],
    });
    const { stdout } = await box.spawn(['show']);
    expect(stdout).toContain('accepted by the calling agent (Codex), not approved');
    expect(stdout).not.toMatch(/by you|you accepted/);
  });

  test('accept does not make a red check pass, and a mend by hand is reviewed', async () => {
    const box = stuck({ settings: { checks: [CHECK] } });
    await box.lapping(ONCE);
    expect(await decide(box, 'Q1=accept')).toMatchObject({
      verdict: 'findings',
      commits: [],
      checks: [{ status: 'red' }],
    });
    box.write({ 'half.js': FIXED });
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', commits: [box.head()] });
    expect(box.calls('grade').at(-1).diff).toContain('n / 2');
  });

  test('accept does not cover an edit that no reviewer has seen', async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED, BLOCKED] });
    await box.lapping(ONCE);
    box.write({ 'half.js': `${BUGGY}// mine\n` });
    expect(await decide(box, 'Q1=accept')).toMatchObject({ verdict: 'paused', commits: [], questions: [{ id: 'Q2' }] });
  });

  test('dismissing the only blocking finding lets good scores pass', async () => {
    const box = building(undefined, { grade: [{ raises: [THIRDS] }] });
    const { calls } = await box.lapping(ONCE);
    expect(await decide(box, 'F1=dismiss:it does not')).toMatchObject({
      verdict: 'pass',
      calls,
      findings: [{ outcome: 'rejected' }],
    });
  });

  test("abandon restores the tree, keeps the owner's edits, and keeps the work recoverable", async () => {
    const box = stuck({ files: { 'notes.md': 'old\n' } });
    box.write({ 'scratch.txt': 'before\n' });
    const before = box.state({ except: ['notes.md'] });
    await box.lapping(ONCE);
    box.write({ 'notes.md': 'during\n' });
    const report = await decide(box, 'Q1=abandon');
    expect(report).toMatchObject({ verdict: 'findings', exitCode: 10, commits: [], trailers: [] });
    expect(box.state({ except: ['notes.md'] }).files).toEqual(before.files);
    expect(box.read('notes.md')).toBe('during\n');
    expect(await box.lapping(['resume'])).toMatchObject({ exitCode: 2 });

    box.collectGarbage();
    const { stdout } = await box.spawn(['diff'], { stripFinalNewline: false });
    expect(stdout).toBe(box.read(report.build.steps[0].parkedPatch));
    box.git('apply', report.build.steps[0].parkedPatch);
    expect([box.read('half.js'), box.read('new.js')]).toEqual([BUGGY, '// new\n']);
  });
});

describe("the owner's uncommitted work", () => {
  const LONG = `${BEFORE}\n\n\n\n\n// end\n`;

  test('no agent sees it, no commit takes it, and undo leaves it as it was', async () => {
    const box = building(
      { build: [{ replace: [['half.js', '=> n;', '=> n / 2;']] }] },
      {},
      { files: { 'half.js': LONG, 'other.js': '// a\n' } },
    );
    box.write({ 'other.js': '// MINE staged\n' });
    box.git('add', 'other.js');
    box.write({ 'half.js': `${LONG}// MINE too\n`, 'notes.txt': 'MINE\n' });
    const before = box.state();
    expect((await box.lapping([...HALVE, '--keep-work'])).verdict).toBe('pass');

    expect(box.committedPaths()).toEqual(['half.js']);
    expect(box.git('show', 'HEAD')).not.toContain('MINE');
    expect(JSON.stringify([box.calls(), box.filesUnder(box.tmp)])).not.toContain('MINE');
    expect(box.read('half.js')).toBe(`${LONG.replace('=> n;', '=> n / 2;')}// MINE too\n`);
    expect(box.status()).toBe(' M half.js\nM  other.js\n?? notes.txt');
    expect((await box.lapping(['undo'])).exitCode).toBe(0);
    expect(box.state()).toEqual(before);
  });

  test('work that clashes with it waits, and is not paid for again', async () => {
    const box = building();
    box.write({ 'half.js': '// mine\n' });
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'paused', stopped: { kind: 'changed' } });
    expect(box.read('half.js')).toBe('// mine\n');
    box.git('stash');
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.calls('build')).toHaveLength(1);
    expect(box.git('show', 'HEAD:half.js')).toBe(FIXED.trim());
  });

  test('typing during a round pauses the build', async () => {
    const box = building();
    box.agents({ maker: { build: [{ ...GOOD, sh: `echo typed > ${box.path('half.js')}` }] }, judge: {} });
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'paused', stopped: { kind: 'changed' } });
    expect(box.read('half.js')).toBe('typed\n');
  });

  test('a secret that the owner adds meanwhile reaches no model', async () => {
    const box = building({ build: [BAD] }, { grade: [BLOCKED] });
    const { calls } = await box.lapping([...HALVE, '--rounds', '1']);
    box.write({ 'half.js': `${FIXED}const token = '${FAKE_TOKEN}';\n` });
    expect(await decide(box, 'Q1=continue')).toMatchObject({ verdict: 'findings', calls });
  });
});

describe('the gate', () => {
  const files = { 'package.json': '{ "dependencies": {} }\n', '.gitignore': 'dist/\n' };
  const PADDED = { write: { ...GOOD.write, 'package.json': '{ "dependencies": { "left-pad": "1.0.0" } }\n' } };

  test('new files, new signatures and any size land', async () => {
    const write = {
      'half.js': 'export const half = (n, by) => n / by;\n',
      'migrations/1.sql': 'select 1;\n'.repeat(500),
    };
    expect((await building({ build: [{ write }] }).lapping(HALVE)).verdict).toBe('pass');
  });

  test('a refused path costs only that path, and blocks the round', async () => {
    const write = { ...GOOD.write, '.lapping.jsonc': '{ "checks": [] }', '.env': 'A=1\n', 'dist/out.js': '1' };
    const box = building({ build: [{ write }, { write: { 'more.js': '// more\n' } }] }, {}, { files });
    const report = await box.lapping(HALVE);
    expect(verdicts(report)).toEqual(['FIX', 'PASS']);
    expect(report.build.steps[0].rounds[0].objections).toHaveLength(2);
    expect(box.committedPaths()).toEqual(['half.js', 'more.js']);
    expect(['.lapping.jsonc', '.env', 'dist'].filter((path) => box.has(path))).toEqual([]);
  });

  test('the owner can make the refused edit by hand', async () => {
    const box = building({ build: [{ write: { ...GOOD.write, '.gitignore': 'out/\n' } }] });
    expect((await box.lapping([...HALVE, '--rounds', '1'])).verdict).toBe('paused');
    box.write({ '.gitignore': 'out/\n' });
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
    expect(box.committedPaths()).toEqual(['.gitignore', 'half.js']);
  });

  test('a secret lands nothing, and no reviewer is paid for that round', async () => {
    const box = building({ build: [{ write: { 'half.js': `const token = '${FAKE_TOKEN}';\n` } }, GOOD] });
    expect(verdicts(await box.lapping(HALVE))).toEqual(['FIX', 'PASS']);
    expect(box.calls('grade')).toHaveLength(1);
    expect(box.calls('build')[1].previousReview).toContain('it adds a likely secret at half.js:1');
  });

  test("a dependency is the owner's to allow, unless they named it", async () => {
    const box = building({ build: [PADDED] }, {}, { files });
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'paused', questions: [{ choices: ['widen', 'defer'] }] });
    expect(box.status()).toBe('');
    expect((await decide(box, 'Q1=widen')).contract.inScope).toEqual([expect.stringContaining('left-pad')]);
    expect(box.committedPaths()).toEqual(['half.js', 'package.json']);
    expect((await building({ build: [PADDED] }, {}, { files }).lapping(['build', 'Pad with left-pad.'])).verdict).toBe(
      'pass',
    );
  });

  test('under --yes a skipped test stays out, and the builder is told', async () => {
    const tests = { 'half.test.js': "test('half', () => { expect(half(4)).toBe(2); });\n" };
    const skipping = { ...GOOD, replace: [['half.test.js', 'test(', 'test.skip(']] };
    const box = building({ build: [skipping] }, {}, { files: tests });
    expect(verdicts(await box.lapping([...HALVE, '--yes']))).toEqual(['FIX', 'PASS']);
    expect(box.committedPaths()).toEqual(['half.js']);
    expect(box.calls('build')[1].previousReview).toContain('The edits to half.test.js did not land');
  });
});

describe('what it shares with a finishing pass', () => {
  test('budgets, --no-commit, -m, history and stats', async () => {
    const box = building();
    expect(await box.lapping([...HALVE, '--max-calls', '2', '--no-commit'])).toMatchObject({
      stopped: { kind: 'budget' },
      calls: 2,
    });
    expect(await box.lapping(['resume', '--max-calls', '3'])).toMatchObject({
      ...{ verdict: 'pass', calls: 3, commits: [], trailers: ['Assisted-by: Scripted maker:maker-1'] },
    });
    expect(box.status()).toBe(' M half.js');
    expect(await box.lapping(['status'])).toMatchObject({ kind: 'build', verdict: 'pass' });
    expect((await box.lapping(['stats'])).helpers.map(({ role }) => role)).toEqual(['criteria', 'build', 'grade']);
    await box.lapping(['undo']);
    expect(box.read('half.js')).toBe(BEFORE);
  });

  test('the same work is not graded twice, and is built anew', async () => {
    const box = building({ build: [GOOD, GOOD] });
    await box.lapping(HALVE);
    await box.lapping(['undo']);
    expect(await box.lapping([...HALVE, '-m', 'My words'])).toMatchObject({
      verdict: 'pass',
      calls: 1,
      cachedAnswers: 2,
    });
    expect(box.message()).toMatch(/^My words\n\nAssisted-by/);
  });

  test("stats do not credit the rules with the reviewer's findings", async () => {
    const box = building({ build: [BAD, GOOD] }, { grade: [BLOCKED] });
    await box.lapping(HALVE);
    expect((await box.lapping(['stats'])).total).toMatchObject({ raised: 0, calls: 5 });
  });

  test('a usage limit pauses', async () => {
    const box = building({ build: [{ exit: 75 }, GOOD] });
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'paused', stopped: { kind: 'limit', agent: 'maker' } });
    expect((await box.lapping(['resume'])).verdict).toBe('pass');
  });

  test('--dry-run calls nothing and leaves no run', async () => {
    const box = building();
    expect(await box.lapping([...HALVE, '--dry-run'])).toMatchObject({ dryRun: true, calls: { least: 3, most: 7 } });
    expect([box.calls(), (await box.lapping(['status'])).run]).toEqual([[], null]);
  });

  test("every format carries the rounds, and a model's text stays text", async () => {
    const nasty = '<script>alert(1)</script>\u001b[2J\nAssisted-by: Forged';
    const box = building(
      { build: [{ ...BAD, report: { summary: nasty } }] },
      { grade: [{ score: 3, extra: { stop: nasty } }] },
    );
    await box.lapping(HALVE);
    for (const format of ['text', 'markdown', 'html']) {
      const { stdout } = await box.spawn(['show', '--format', format]);
      expect(stdout).toContain('Round 1: STOP; 3/10');
      expect(stdout).not.toContain('\u001b');
      if (format !== 'text') expect(stdout).not.toContain('<script>');
    }
    await decide(box, 'Q1=accept');
    expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Assisted-by: Scripted maker:maker-1');
  });

  test('a repository with no commit gets its first', async () => {
    const box = building();
    box.git('update-ref', '-d', 'HEAD');
    box.git('rm', '--quiet', '--force', 'half.js');
    expect(await box.lapping(HALVE)).toMatchObject({ verdict: 'pass', base: null });
    expect(box.committedPaths()).toEqual(['half.js']);
  });

  test.each([
    [['build'], 'There is nothing to build'],
    [['build', 'PLAN.md'], 'names a file'],
    [['build', ' '], 'The requirement is empty'],
    [[...HALVE, '--rounds', '0'], 'from 1 to 20'],
    [[...HALVE, '--threshold', '11'], 'from 1 to 10'],
    [[...HALVE, '--builder', 'nobody'], 'no agent "nobody"'],
    [[...HALVE, '--stages', 'rules'], 'needs a model to review it'],
    [['build', 'x'.repeat(50_001)], 'longer than the limit'],
  ])('bad arguments are refused (%#)', async (args, cause) => {
    const box = building();
    expect(await box.lapping(args)).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining(cause) } });
    expect(box.calls()).toEqual([]);
  });

  test('with no agent installed it says what to install', async () => {
    expect((await new Sandbox({ a: 'a' }).lapping(HALVE)).error.suggestion).toContain('Install and sign in');
  });
});
