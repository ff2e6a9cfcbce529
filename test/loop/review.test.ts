import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { outcomes, statuses } from '../support/sandbox.ts';
import {
  BEFORE,
  BUGGY,
  committed,
  FAKE_TOKEN,
  FIXED,
  finding,
  fixing,
  GOAL,
  numberedLines,
  RUN,
  uncommitted,
} from '../support/scenario.ts';
import { openTerminal } from '../support/terminal.ts';

const REVIEW = ['review', ...GOAL];
const FREE_REVIEW = [...REVIEW, '--stages', 'rules'];
const LINES = { files: { 'lines.txt': numberedLines(100) } };

/** Far enough apart that none is taken for a repeat of another. */
const spreadOut = (severities) =>
  Object.entries(severities).map(([claim, severity], index) =>
    finding(claim, { file: 'lines.txt', line: 1 + index * 10, severity }),
  );

/** Every file of the working tree and of `.git`, but for lapping's own state. */
const repositoryBytes = (box) =>
  Object.entries(box.filesUnder('.')).filter(([path]) => !path.startsWith('.git/lapping/'));

/** The arguments of each command that a suggestion quotes. */
const commandsIn = ({ suggestion }) =>
  [...suggestion.matchAll(/`lapping ?([^`]*)`/g)].map(([, words]) => words.replaceAll('"', '').split(' '));

/** A shell script for a scripted agent, which says that it has started and then waits to be released. */
function holdUp(box, name) {
  const [started, released] = ['started', 'released'].map((state) => join(box.directory, `${name}-${state}`));
  return {
    sh: `touch ${started}; while [ -d ${box.directory} ] && [ ! -e ${released} ]; do sleep 0.05; done`,
    reached: () => vi.waitFor(() => expect(box.has(started)).toBe(true), 40_000),
    release: () => box.write({ [released]: '' }),
  };
}

test('a review triages each finding, calls no fixer, runs no check and changes no byte of the repository', async () => {
  const box = uncommitted({}, LINES);
  const findings = spreadOut({
    refuted: 'major',
    taste: 'minor',
    older: 'critical',
    confirmed: 'major',
    stretching: 'major',
    uncertain: 'nit',
    unjudged: 'minor',
  });
  const verdicts = {
    refuted: { verdict: 'refuted' },
    taste: { scope: 'not-actionable' },
    older: { scope: 'out-of-scope' },
    stretching: { scope: 'stretching' },
    uncertain: { verdict: 'uncertain' },
    unjudged: { id: 'none' },
  };
  box.agents({ one: { review: [{ findings }], verdicts }, two: {} }, { checks: ['touch checked'] });
  const contract = join(box.directory, 'contract.md');
  box.write({ [contract]: '# Goal\nHalve numbers\n# Done when\n- `$ touch done`\n', 'staged.js': 'one\n' });
  box.git('add', 'staged.js');
  box.write({ 'staged.js': 'two\n', 'untracked.js': 'new\n' });
  const before = repositoryBytes(box);

  const report = await box.lapping(['review', '--contract', contract]);
  expect(report).toMatchObject({ verdict: 'findings', exitCode: 10, failOn: 'major', commits: [], questions: [] });
  expect(outcomes(report)).toEqual({
    refuted: 'rejected',
    taste: 'rejected',
    older: 'deferred',
    confirmed: 'open',
    stretching: 'open',
    uncertain: 'open',
    unjudged: 'open',
  });
  expect(report.obstacles).toMatchObject([{ message: '2 findings are open at major or above: F4, F5.' }]);
  expect(report.notes).toContain('A review runs no command, so Done when was not put to the test.');
  expect(box.calls().map(({ agent, role }) => `${agent} ${role}`)).toEqual(['one review', 'one verify', 'two review']);
  expect(repositoryBytes(box)).toEqual(before);
  expect(box.filesUnder(box.tmp)).toEqual({});

  const [dismissal] = commandsIn(report.obstacles[0]);
  expect(dismissal).toEqual(['resume', report.run, '--decide', 'F4=dismiss:REASON']);
  const resumed = await box.lapping([...dismissal, '--decide', 'F5=dismiss:later']);
  expect(resumed).toMatchObject({ run: report.run, verdict: 'pass', exitCode: 0, commits: [] });
  expect(box.calls('fix')).toEqual([]);
  expect(repositoryBytes(box)).toEqual(before);
});

test('--fail-on sets the lowest severity that fails, and the gravest label of a finding counts', async () => {
  const raising = (severity) => ({ findings: [finding('bug', { severity })] });
  const box = uncommitted().agents({
    one: { review: [raising('minor'), raising('nit')] },
    two: { review: [{}, raising('minor')] },
  });
  const lenient = await box.spawn(REVIEW);
  expect(lenient.exitCode).toBe(0);
  expect(lenient.stdout).toMatch(/PASS: 1 open\. Nothing open is major or above\.$/);
  expect(await box.lapping([...REVIEW, '--no-cache', '--fail-on', 'minor'])).toMatchObject({
    exitCode: 10,
    findings: [{ severity: 'minor', sources: ['one', 'two'] }],
  });
  expect((await box.lapping([...REVIEW, '--fail-on', 'grave'])).error.message).toContain('critical, major, minor, nit');
});

test('a review runs to its end beside a finish that holds the lock, and each gets its own result', async () => {
  const box = uncommitted();
  const fixer = holdUp(box, 'fixer');
  const found = { findings: [finding('bug')] };
  box.agents({ one: { ...fixing(), review: [found, found], fix: [{ sh: fixer.sh }] } });
  const { run: old } = await box.lapping(FREE_REVIEW);
  const finishing = box.lapping(RUN);
  await fixer.reached();
  const runs = box.path('.git/lapping/runs');
  for (let copy = 10; copy < 70; copy++)
    cpSync(join(runs, old), join(runs, `20000101-0000000${copy}-0000`), { recursive: true });

  const review = await box.lapping([...REVIEW, '--no-cache']);
  expect(readdirSync(runs), 'old reviews are pruned without the lock').not.toContain('20000101-000000010-0000');
  expect(review).toMatchObject({ verdict: 'findings', exitCode: 10, findings: [{ outcome: 'open' }] });
  expect(box.read('half.js')).toBe(BUGGY);
  expect((await box.lapping(RUN)).error.message).toContain('holds the lock');
  expect(await box.lapping(['resume', review.run])).toMatchObject({ run: review.run, verdict: 'findings' });

  fixer.release();
  const finish = await finishing;
  expect(finish).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }], commits: [box.head()] });
  expect(`${box.git('show', 'HEAD:half.js')}\n`).toBe(FIXED);
  expect(box.status()).toBe('');
});

test('a finish can start and commit while a review goes on, which only notes it', async () => {
  const box = uncommitted();
  const reviewer = holdUp(box, 'reviewer');
  box.agents({ one: { review: [{ findings: [finding('bug')], sh: reviewer.sh }] } });
  const reviewing = box.lapping(REVIEW);
  await reviewer.reached();
  const [run] = readdirSync(box.path('.git/lapping/runs'));
  expect((await box.lapping(['resume', run])).error.message).toBe(`Run ${run} is still going on.`);
  box.write({ 'half.js': FIXED });
  expect(await box.lapping([...RUN, '--stages', 'rules'])).toMatchObject({ verdict: 'pass', commits: [box.head()] });

  reviewer.release();
  const review = await reviewing;
  expect(review).toMatchObject({ verdict: 'findings', findings: [{ outcome: 'open' }] });
  expect(review.notes.at(-1)).toMatch(/changed during the review: HEAD moved.*half\.js/);
  expect(box.calls('verify').at(-1).diff).toContain(`+${BUGGY}`);
  expect(box.read('half.js')).toBe(FIXED);
});

test('a repository that can no longer be compared does not cost the review its verdict', async () => {
  const box = uncommitted();
  box.agents({ one: { review: [{ write: { [box.path('.git/index')]: 'damaged' } }] } });
  const report = await box.lapping(REVIEW);
  expect(report.verdict).toBe('pass');
  expect(report.notes.at(-1)).toContain('may have changed');
});

test('the commands that a stopped review suggests take that review to its end, and commit nothing', async () => {
  const box = uncommitted().agents({
    one: { review: [{ findings: [finding('slight', { severity: 'nit' })] }], verify: [{ exit: 69 }] },
    two: { review: [{ exit: 75 }] },
  });
  const before = repositoryBytes(box);
  const overBudget = await box.lapping([...REVIEW, '--max-calls', '2']);
  expect(overBudget).toMatchObject({ exitCode: 30, stopped: { kind: 'budget' } });
  const { run } = overBudget;
  expect(commandsIn(overBudget.stopped)).toEqual([['resume', run, '--max-calls', '7']]);

  box.agents({ one: { verify: [{}, { exit: 69 }, { exit: 69 }] }, two: { review: [{ exit: 75 }] } });
  const limited = await box.lapping(commandsIn(overBudget.stopped)[0]);
  expect(limited).toMatchObject({ run, exitCode: 30, stopped: { kind: 'limit' } });
  // A verifier that fails leaves the review incomplete, however slight the finding.
  const unverified = await box.lapping(commandsIn(limited.stopped)[1]);
  expect(unverified).toMatchObject({ run, verdict: 'incomplete', exitCode: 20 });
  const done = await box.lapping(commandsIn(unverified.obstacles[0])[0]);
  expect(done).toMatchObject({ run, verdict: 'pass', findings: [{ outcome: 'open' }] });
  expect([statuses(done, 'one'), statuses(done, 'two')]).toEqual([['findings'], ['unavailable']]);
  expect(repositoryBytes(box)).toEqual(before);
});

test('a review leaves a landing that a killed run began as it is', async () => {
  const box = uncommitted(fixing());
  const { run } = await box.lapping([...RUN, '--no-commit']);
  const journal = `.git/lapping/runs/${run}/journal.jsonl`;
  const [untilLanding] = /^.*?"landing-intended".*?\n/s.exec(box.read(journal));
  box.write({ [journal]: untilLanding, 'half.js': BUGGY });
  expect((await box.lapping(FREE_REVIEW)).verdict).toBe('pass');
  expect([box.read('half.js'), box.read(journal)]).toEqual([BUGGY, untilLanding]);
});

test('a review that passes leaves its commits for the next finish to cover', async () => {
  const box = committed();
  expect(await box.lapping(['review'])).toMatchObject({ verdict: 'pass', mode: 'post-commit' });
  box.write({ 'other.js': 'new\n' });
  expect((await box.lapping([...RUN, '--stages', 'rules', '--no-commit'])).coverage).toBe(
    '1 commit, 1 untracked, against main',
  );
});

test('what a finish put off unasked is open in a review, and what was rejected stays rejected', async () => {
  const findings = spreadOut({ stretching: 'major', uncertain: 'minor', refuted: 'major' });
  const verdicts = {
    stretching: { scope: 'stretching' },
    uncertain: { verdict: 'uncertain' },
    refuted: { verdict: 'refuted' },
  };
  const box = committed({ review: [{ findings }, { findings }], verdicts }, LINES);
  const finish = await box.lapping([...RUN, '--yes']);
  expect(outcomes(finish)).toEqual({ stretching: 'deferred', uncertain: 'deferred', refuted: 'rejected' });
  const review = await box.lapping([...REVIEW, '--no-cache']);
  expect(outcomes(review)).toEqual({ stretching: 'open', uncertain: 'open', refuted: 'rejected' });
  expect(review).toMatchObject({ exitCode: 10, calls: 1 });
});

test('--range reviews commits that are not checked out, and nothing of the working tree', async () => {
  const box = committed({ review: [{ findings: [finding('bug')], sh: 'cat half.js >"$HOME/seen"' }] });
  box.git('switch', '--quiet', 'main');
  box.commit({ 'later.js': 'later\n' }, 'Go on with main');
  box.write({ 'half.js': FIXED, 'scratch.js': `${FAKE_TOKEN}\n` });
  const before = repositoryBytes(box);

  const report = await box.lapping(['review', '--range', 'main..feature']);
  expect(report).toMatchObject({
    verdict: 'findings',
    coverage: '1 commit, against main',
    base: box.git('rev-parse', 'main~'),
    contract: { goal: 'Make half divide its argument' },
    skippedFiles: [],
    notes: [],
  });
  expect(box.calls('review')).toMatchObject([
    { files: ['half.js'], diff: expect.stringContaining(`-${BEFORE}+${BUGGY}`) },
  ]);
  expect(box.read(join(box.home, 'seen'))).toBe(BUGGY);
  expect(box.isStored('scratch.js')).toBe(false);
  expect((await box.lapping(commandsIn(report.obstacles[0])[0])).verdict).toBe('pass');
  expect((await box.lapping(['review', '--range', 'main..nowhere'])).error.message).toContain('"nowhere"');
  expect(repositoryBytes(box)).toEqual(before);
});

test('a review works in the middle of a merge, and keeps a secret from the models', async () => {
  const box = committed();
  box.git('switch', '--quiet', 'main');
  box.git('merge', '--quiet', '--no-ff', '--no-commit', 'feature');
  box.write({ 'key.js': `const key = '${FAKE_TOKEN}';\n` });
  const report = await box.lapping([...REVIEW, '--fail-on', 'critical']);
  expect(report).toMatchObject({ verdict: 'findings', calls: 0, findings: [{ file: 'key.js', outcome: 'open' }] });
  expect(await box.lapping([...FREE_REVIEW, '--staged'])).toMatchObject({
    verdict: 'pass',
    summary: { filesReviewed: 1 },
  });
  expect(box.has('.git/MERGE_HEAD')).toBe(true);
});

test('at a terminal a review asks nothing, and suggests no command that would commit', async () => {
  const box = uncommitted();
  box.commit({}, 'Make half divide its argument');
  const terminal = openTerminal(box, REVIEW);
  expect(await terminal.exitCode()).toBe(2);
  expect(terminal.text()).toContain('`lapping review --base HEAD~1`');
});
