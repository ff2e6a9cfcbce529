import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { outcomes, statuses } from '../support/sandbox.ts';
import {
  BEFORE,
  BUGGY,
  committed,
  FIXED,
  finding,
  fixing,
  GOAL,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';

/** A reviewer that finds something new in every round, and a fixer that obliges. */
function insatiable(prefix = 'bug') {
  const claims = ['first', 'second', 'third', 'fourth'].map((word) => `${prefix} ${word}`);
  return {
    review: claims.map((claim) => ({ findings: [finding(claim)] })),
    fixes: Object.fromEntries(claims.map((claim) => [claim, { sh: `echo '// ${claim}' >> half.js` }])),
  };
}

describe('pre-commit', () => {
  test('a clean change costs one call and one commit, and leaves no work directory', async () => {
    const box = uncommitted();
    const base = box.head();
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({
      formatVersion: 1,
      verdict: 'pass',
      exitCode: 0,
      mode: 'pre-commit',
      base,
      contract: { goal: 'Halve numbers', inScope: [], nonGoals: [], doneWhen: [] },
      stages: [
        { name: 'rules', status: 'clean' },
        { name: 'one', model: 'one-1', status: 'clean', rounds: [{ status: 'clean', cached: false }] },
      ],
      summary: { filesReviewed: 1, critical: 0, major: 0, minor: 0, nit: 0 },
      commits: [box.head()],
      truncated: false,
      calls: 1,
    });
    expect(box.message()).toBe('Halve numbers');
    expect(box.status()).toBe('');
    expect(readdirSync(box.tmp)).toEqual([]);
  });

  test('fixes from every stage go into one commit, credited in stage order to those whose findings changed code', async () => {
    const box = uncommitted().agents({
      one: fixing(),
      refuted: { review: [{ findings: [finding('wrong')] }], verdicts: { wrong: { verdict: 'refuted' } } },
      last: {
        review: [{ findings: [finding('untested')] }],
        fixes: { untested: { write: { 'test/half.test.js': 'test\n' } } },
      },
    });
    const report = await box.lapping(RUN);
    expect(outcomes(report)).toEqual({ bug: 'fixed', wrong: 'rejected', untested: 'fixed' });
    expect(report.commits).toEqual([box.head()]);
    expect(box.message()).toBe('Halve numbers\n\nAssisted-by: Scripted one:one-1\nAssisted-by: Scripted last:last-1');
    expect(box.committedPaths()).toEqual(['half.js', 'test/half.test.js']);
    expect(box.read('half.js')).toBe(FIXED);
  });

  test('without a pass nothing is committed, the fixes stay, and the trailers are reported', async () => {
    const box = uncommitted({
      review: [{ findings: [finding('bug'), finding('hard')] }],
      fixes: { bug: { write: { 'half.js': FIXED } }, hard: { decline: 'needs a product decision' } },
    });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({
      verdict: 'findings',
      exitCode: 10,
      commits: [],
      trailers: ['Assisted-by: Scripted one:one-1'],
    });
    expect(report.findings[1]).toMatchObject({
      outcome: 'open',
      reason: expect.stringContaining('needs a product decision'),
    });
    expect(box.read('half.js')).toBe(FIXED);
    expect(box.read(join(report.workDirectory, 'contract.md'))).toContain('Halve numbers');
  });

  test("without -m, a drafted message takes on the repository's style and cannot forge a trailer", async () => {
    const box = new Scenario({ 'half.js': '' });
    box.commit({ 'a.js': '' }, 'feat(core): add a');
    box.commit({ 'half.js': BEFORE }, 'fix: mend half');
    box.agents({
      one: {
        message: [{ answer: { subject: 'Add division to half.', body: 'Signed-off-by: Someone <a@example.invalid>' } }],
      },
    });
    box.write({ 'half.js': BUGGY });
    await box.lapping(GOAL);
    expect(box.git('log', '-1', '--format=%s')).toBe('feat: add division to half');
    expect(box.git('log', '-1', '--format=%(trailers)')).toBe('');
  });

  test('when the agent drafts no message, the goal serves and the report says so', async () => {
    const box = uncommitted();
    expect((await box.lapping(GOAL)).notes.join()).toContain('drafted no commit message');
    expect(box.message()).toBe('Halve numbers');
  });
});

describe('post-commit', () => {
  test('each batch is committed before the next round, and existing commits stay as they are', async () => {
    const box = committed(insatiable());
    const original = box.head();
    const report = await box.lapping();
    expect(report).toMatchObject({
      verdict: 'pass',
      mode: 'post-commit',
      contract: { goal: 'Make half divide its argument' },
    });
    expect(box.git('rev-list', '--reverse', 'main..HEAD').split('\n')).toEqual([original, ...report.commits]);
    expect(report.commits.map((commit) => box.message(commit))).toEqual(
      ['first', 'second'].map(
        (word) => `Fix half.js: bug ${word}\n\n- half.js:1: bug ${word}\n\nAssisted-by: Scripted one:one-1`,
      ),
    );
    expect(report.stderr.indexOf('Committed')).toBeLessThan(report.stderr.indexOf('round 2/2'));
    expect(box.status()).toBe('');
  });

  test('-m names the fix commits', async () => {
    const box = committed(fixing());
    await box.lapping(['-m', 'Polish']);
    expect(box.message()).toBe('Polish\n\nAssisted-by: Scripted one:one-1');
  });
});

test.each([
  ['pre-commit', uncommitted],
  ['post-commit', committed],
])('--no-commit makes none in %s mode, and `diff` shows the fixes alone', async (_, create) => {
  const box = create(fixing());
  const head = box.head();
  expect(await box.lapping([...GOAL, '--no-commit'])).toMatchObject({
    verdict: 'pass',
    commits: [],
    trailers: [expect.any(String)],
  });
  expect(box.head()).toBe(head);
  expect(box.status()).toBe(' M half.js');

  const { stdout } = await box.spawn(['diff'], { stripFinalNewline: false });
  box.write({ '../fixes.patch': stdout });
  box.git('apply', '--reverse', '../fixes.patch');
  expect(box.read('half.js')).toBe(BUGGY);
});

describe('rounds', () => {
  test("a stage stops at its cap, and its last round's fix is reported as not re-reviewed", async () => {
    const box = uncommitted(insatiable(), { settings: { stages: [{ agent: 'one', rounds: 3 }] } });
    const report = await box.lapping(RUN);
    expect(report).toMatchObject({ verdict: 'pass', stages: [{ status: 'findings', reason: 'reached its cap of 3' }] });
    expect(box.calls('review').map(({ env }) => env.LAPPING_ROUND)).toEqual(['1', '2', '3']);
    expect(report.findings.map(({ reReviewed }) => reReviewed)).toEqual([true, true, false]);
  });

  test('a later stage that reads a capped fix counts as its re-review, and is not shortened by the cheap one', async () => {
    const box = uncommitted().agents({ cheap: insatiable('cheap'), later: {} });
    const report = await box.lapping(RUN);
    expect(report.findings.map(({ reReviewed }) => reReviewed)).toEqual([true, true]);
    expect(box.calls('review').at(-1)).toMatchObject({ agent: 'later', diff: expect.stringContaining('cheap second') });
  });

  test('a re-review is pointed at what is new and told what was settled; a repeat is not verified again', async () => {
    const box = uncommitted({
      review: [
        { findings: [finding('bug'), finding('The list may be empty here', { file: 'other.js' })] },
        { findings: [finding('the list may be empty here.', { file: 'other.js' })] },
      ],
      verdicts: { 'The list may be empty here': { verdict: 'refuted', reason: 'guarded above' } },
      fixes: fixing().fixes,
    });
    const report = await box.lapping(RUN);
    const again = box.calls('review')[1];
    expect(again.since).toContain(`-${BUGGY}+${FIXED}`);
    expect(again.diff).toContain(`-${BEFORE}+${FIXED}`);
    expect(again.findings).toMatchObject([
      { outcome: 'rejected', reason: 'refuted: guarded above' },
      { outcome: 'fixed' },
    ]);
    expect(again.prompt).toContain('guarded above');
    expect(box.calls('verify')).toHaveLength(1);
    expect(report.findings).toHaveLength(2);
  });

  test('a disputed finding is verified once more when another reviewer raises it, and no more', async () => {
    const raises = { review: [{ findings: [finding('disputed')] }], verdicts: { disputed: { verdict: 'refuted' } } };
    const box = uncommitted().agents({ one: raises, two: raises, three: raises });
    const report = await box.lapping(RUN);
    expect(report.findings).toMatchObject([{ outcome: 'rejected', disputed: true, sources: ['one', 'two', 'three'] }]);
    expect(box.calls('verify')).toHaveLength(2);
  });

  test('a stage ends when nothing from its round was landed', async () => {
    const box = uncommitted({ ...insatiable(), verdicts: { 'bug first': { scope: 'out-of-scope' } } });
    const report = await box.lapping(RUN);
    expect(statuses(report, 'one')).toEqual(['findings']);
    expect(box.calls('fix')).toEqual([]);
  });
});

describe('triage', () => {
  test('only what the verifier confirms as in scope reaches the fixer, in one batch', async () => {
    const claims = ['bug', 'twin', 'refuted', 'taste', 'old', 'doubtful'];
    const box = uncommitted().agents(
      {
        one: {
          review: [{ findings: [...claims.map((claim) => finding(claim)), finding('slight', { severity: 'minor' })] }],
        },
        helper: {
          verdicts: {
            refuted: { verdict: 'refuted' },
            taste: { scope: 'not-actionable' },
            old: { scope: 'out-of-scope' },
            doubtful: { verdict: 'uncertain', reason: 'depends on the caller' },
            slight: { verdict: 'uncertain' },
          },
          fixes: fixing().fixes,
        },
      },
      { stages: ['one'], verifier: 'helper' },
    );
    const report = await box.lapping([...RUN, '--fixer', 'helper']);
    expect(outcomes(report)).toEqual({
      bug: 'fixed',
      twin: 'fixed',
      refuted: 'rejected',
      taste: 'rejected',
      old: 'deferred',
      doubtful: 'open',
      slight: 'deferred',
    });
    expect(box.calls().map(({ agent, role }) => `${agent} ${role}`)).toEqual([
      'one review',
      'helper verify',
      'helper fix',
      'one review',
    ]);
    expect(box.calls('fix')[0].findings.map(({ claim }) => claim)).toEqual(['bug', 'twin']);
  });

  test('a finding without a verdict is open and is not fixed', async () => {
    const box = uncommitted({ ...fixing(), verify: [{ answer: { verdicts: [] } }] });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'findings', findings: [{ outcome: 'open' }] });
    expect(box.calls('fix')).toEqual([]);
  });

  test.each(['verify', 'fix'])('a failed %s call makes the run incomplete, and resume tries it again', async (role) => {
    const box = uncommitted({ ...fixing(), [role]: [{ text: 'no' }, { text: 'no' }] });
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'incomplete', findings: [{ outcome: 'open' }] });
    expect(box.read('half.js')).toBe(BUGGY);
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
  });

  test('a fix that is claimed and not made stays open, also beside one that is made', async () => {
    const box = uncommitted({
      review: [{ findings: [finding('bug'), finding('claimed', { file: 'new.js' })] }],
      fixes: fixing().fixes,
    });
    box.write({ 'new.js': 'new\n' });
    expect(outcomes(await box.lapping(RUN))).toEqual({ bug: 'fixed', claimed: 'open' });
  });

  test.each(['new.js', 'test/new.js'])(
    'what the fixer began in %s for a finding that it then declined does not land',
    async (path) => {
      const box = uncommitted({
        review: [{ findings: [finding('bug'), finding('hard', { file: 'new.js' })] }],
        fixes: { ...fixing().fixes, hard: { write: { [path]: 'half done\n' }, decline: 'gave up' } },
      });
      box.write({ 'new.js': 'new\n' });
      expect(outcomes(await box.lapping(RUN))).toEqual({ bug: 'fixed', hard: 'open' });
      expect([box.read('half.js'), box.read('new.js'), box.has('test')]).toEqual([FIXED, 'new\n', false]);
    },
  );

  test('a doubtful finding that comes back as critical is open, with no second verification', async () => {
    const raising = (severity) => ({
      review: [{ findings: [finding('doubtful', { severity })] }],
      verdicts: { doubtful: { verdict: 'uncertain' } },
    });
    const box = uncommitted().agents({ one: raising('minor'), two: raising('critical') });
    expect(await box.lapping(RUN)).toMatchObject({
      verdict: 'findings',
      findings: [{ severity: 'critical', outcome: 'open' }],
    });
    expect(box.calls('verify')).toHaveLength(1);
  });

  test('paths and severities as agents write them are brought to one form, and findings are sorted', async () => {
    const box = uncommitted({
      review: [
        {
          findings: [
            finding('third', { file: 'b/half.js', line: 99, severity: 'Low' }),
            finding('second', { file: './half.js', line: '1-4', severity: 'P1' }),
            finding('first', { file: 'missing.js', severity: 'Blocker' }),
          ],
        },
      ],
      verify: [{ answer: { verdicts: [] } }],
    });
    expect(
      (await box.lapping(RUN)).findings.map(({ claim, file, line, severity }) => [claim, file, line, severity]),
    ).toEqual([
      ['first', 'missing.js', 1, 'critical'],
      ['second', 'half.js', 1, 'major'],
      ['third', 'half.js', 1, 'minor'],
    ]);
  });
});

describe('what agents are given', () => {
  test("every role gets the contract and the base's project rules, root and nested; the diff is only named", async () => {
    const files = { 'AGENTS.md': 'ROOT-RULE\n', 'lib/CLAUDE.md': 'NESTED-RULE\n', 'far/AGENTS.md': 'FAR-RULE\n' };
    const box = uncommitted(fixing(), { files });
    box.write({ 'lib/new.js': 'new\n', 'AGENTS.md': 'REWRITTEN-RULE\n' });
    const { workDirectory } = await box.lapping([...RUN, '--keep-work']);
    expect(box.calls()).toHaveLength(4);
    for (const { prompt, diffPath, cwd, contract } of box.calls()) {
      expect(prompt).toMatch(/ROOT-RULE.*NESTED-RULE.*rules\/far\/AGENTS.md.*Halve numbers/s);
      expect(prompt).not.toMatch(/REWRITTEN-RULE|n \/ 3/);
      expect(prompt).toContain(diffPath);
      expect(cwd).toBe(join(workDirectory, 'copy'));
      expect(contract.goal).toBe('Halve numbers');
    }
    expect(box.read(join(workDirectory, 'materials/base/half.js'))).toBe(BEFORE);
  });

  test("the sources of imported packages are copied beside the copy, but not a link into the user's tree", async () => {
    const box = uncommitted({}, { files: { '.gitignore': 'node_modules\n', 'packages/own/index.js': 'own\n' } });
    box.write({
      'half.js': "import a from 'used/sub';\nimport b from 'own';\n",
      'node_modules/used/index.js': 'used\n',
      'node_modules/unused/index.js': 'unused\n',
    });
    symlinkSync('../packages/own', box.path('node_modules/own'));
    const { workDirectory } = await box.lapping([...RUN, '--keep-work']);
    expect(box.filesUnder(join(workDirectory, 'materials/dependencies'))).toEqual({ 'used/index.js': 'used\n' });
  });
});
