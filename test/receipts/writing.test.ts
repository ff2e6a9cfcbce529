import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import {
  committed,
  FAKE_TOKEN,
  FIXED,
  finding,
  fixing,
  GOAL,
  RUN,
  Scenario,
  uncommitted,
} from '../support/scenario.ts';
import { closeGaps, coverage, finish, hasNotes, lines, NOTES, onBranch, receiptsOn } from './support.ts';

const ONE_ROUND = { stages: ['rules', { agent: 'one', rounds: 1 }] };
const gapsOf = (box, commit?) =>
  receiptsOn(box, commit)
    .at(-1)
    .unreviewed.map(({ reason, paths }) => [reason, ...paths]);

describe('a run that passes', () => {
  test('says on its commit what was reviewed, by whom, and what was not read again', async () => {
    const script = fixing();
    script.review[0].findings.push(finding('old trouble', { line: 1, category: 'security' }));
    const box = uncommitted(
      { ...script, verdicts: { 'old trouble': { scope: 'out-of-scope' } } },
      { settings: { ...ONE_ROUND, checks: ['true'] } },
    );
    box.write({ 'logo.png': '\0' });
    const report = await finish(box);
    expect(report.receipts).toEqual({ commits: [box.head()], partlyReviewed: [] });
    expect(receiptsOn(box)).toMatchObject([
      {
        formatVersion: 1,
        run: report.run,
        commit: { id: box.head() },
        parentTree: box.git('rev-parse', 'HEAD~^{tree}'),
        tree: box.git('rev-parse', 'HEAD^{tree}'),
        reviewedBy: 'model',
        contract: { source: 'goal', terms: { goal: 'Halve numbers' } },
        reviewers: [{ name: 'one', model: 'one-1', rounds: 1, status: 'findings' }],
        outcomes: { fixed: 1, deferred: 1, rejected: 0 },
        checks: { green: 1, red: 0 },
        notReReviewed: { count: 1, findings: ['F1'], paths: ['half.js'] },
        skipped: [{ reason: 'binary', count: 1, paths: ['logo.png'] }],
      },
    ]);
    expect(box.git('notes', `--ref=${NOTES}`, 'show')).not.toContain('old trouble');
    const calls = box.calls().length;
    const { stdout, exitCode } = await box.spawn(['verify', 'HEAD~1..HEAD']);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('one (one-1); 1 fix of its run not re-reviewed')]);
    expect(box.calls()).toHaveLength(calls);
    expect(box.git('fsck', '--strict', '--no-dangling')).toBe('');
  });

  test('covers only the commits of its range', async () => {
    const box = onBranch();
    for (const name of ['a', 'b', 'c']) box.commit({ [name]: `${name}\n` }, `Add ${name}`);
    await finish(box, '--base', 'HEAD~1');
    box.write({ d: 'd\n', e: 'e\n' });
    box.git('add', 'd');
    await finish(box, '--staged');
    expect(await coverage(box)).toEqual([10, 'no-receipt', 'no-receipt', 'exact', 'exact']);
    box.write({ e: null });
    await closeGaps(box);
    expect(await coverage(box)).toEqual([0, 'exact', 'exact', 'exact', 'exact']);
  });

  test('does not cover a commit with a path that it left out', async () => {
    const box = onBranch({}, {}, { private: ['customers/**'] });
    const commits = ['docs/a.md', 'other.txt', 'customers/list.txt', 'main.txt'].map((path) =>
      box.commit({ [path]: 'PRIVATE-OR-NOT\n' }, 'Write'),
    );
    const report = await finish(box, '--exclude', '*.md', '--', 'docs', 'main.txt', 'customers');
    expect(report.receipts.partlyReviewed).toEqual(commits.slice(0, 3));
    expect(commits.map((commit) => gapsOf(box, commit))).toEqual([
      [['excluded', 'docs/a.md']],
      [['not-chosen', 'other.txt']],
      [['private', 'customers/list.txt']],
      [],
    ]);
    expect(await coverage(box)).toEqual([10, 'unreviewed-paths', 'unreviewed-paths', 'private-paths', 'exact']);
    await closeGaps(box);
    expect(await coverage(box)).toEqual([10, 'exact', 'exact', 'private-paths', 'exact']);
    expect(await coverage(box, '--allow-private')).toEqual([0, 'exact', 'exact', 'exact', 'exact']);
    expect(box.git('log', '--patch', NOTES)).not.toContain('PRIVATE-OR-NOT');

    box.git('reset', '--quiet', '--soft', 'main');
    box.commit({}, 'Squash');
    expect(await coverage(box)).toEqual([10, 'no-receipt']);
  });

  test.each([
    ['does not cover', ONE_ROUND, [10, 'later-commits', 'unreviewed-paths']],
    ['covers, once a later round has read it,', {}, [0, 'exact', 'exact']],
  ])('%s what a hook changed', async (_, settings, expected) => {
    const box = committed(fixing(), { settings });
    box.hook('pre-commit', 'echo "// stamped" >> half.js; git add half.js');
    await finish(box);
    expect(await coverage(box)).toEqual(expected);
  });

  test('with the rules alone is told apart, and does not outweigh a review', async () => {
    const box = committed();
    await finish(box, '--stages', 'rules');
    expect(receiptsOn(box)).toMatchObject([{ reviewedBy: 'rules', reviewers: [] }]);
    expect(await coverage(box)).toEqual([10, 'rules-only']);
    expect(await coverage(box, '--allow-rules-only')).toEqual([0, 'exact']);
    await finish(box);
    await finish(box, '--stages', 'rules');
    expect(await coverage(box)).toEqual([0, 'exact']);
  });

  test("and commits nothing covers the user's own commit of the very same tree, and no other", async () => {
    const box = committed(fixing());
    const { receipts } = await finish(box, '--no-commit');
    expect(await coverage(box)).toEqual([10, 'later-commits']);
    box.collectGarbage();
    box.commit({ 'half.js': `${FIXED}\n` }, 'Mend it, and a little more');
    expect(await coverage(box)).toEqual([10, 'later-commits', 'no-receipt']);
    box.git('reset', '--quiet', 'HEAD~1');
    box.commit({ 'half.js': FIXED }, 'Mend it');
    expect(box.git('rev-parse', 'HEAD^{tree}')).toBe(receipts.uncommittedTree);
    expect(await coverage(box)).toEqual([0, 'exact', 'same-tree']);
  });

  test('and leaves all its work uncommitted writes no note, and its receipt goes with an undo', async () => {
    const box = onBranch();
    box.write({ 'main.txt': lines({ 3: 'new' }) });
    await finish(box, '--no-commit');
    expect(hasNotes(box)).toBe(false);
    const committedByHand = async () => {
      box.commit({}, 'By hand');
      const found = await coverage(box);
      box.git('reset', '--quiet', 'HEAD~1');
      return found;
    };
    expect(await committedByHand()).toEqual([0, 'same-tree']);
    await box.lapping(['undo']);
    expect(await committedByHand()).toEqual([10, 'no-receipt']);
    await box.lapping(['undo']);
    box.commit({}, 'By hand');
    expect(await coverage(box)).toEqual([0, 'same-tree']);
    expect((await box.lapping(['verify'])).commits[0].reason).toContain('only in this worktree');
    expect((await finish(box)).calls).toBe(0);
    expect(receiptsOn(box)).toHaveLength(1);
  });

  test('covers the first commit of a SHA-256 repository', async () => {
    const box = new Scenario(undefined, ['--object-format=sha256']).agents({ one: {} });
    box.write({ 'main.txt': lines() });
    await finish(box);
    const input = `refs/heads/main ${box.head()} refs/heads/main ${'0'.repeat(64)}\n`;
    const { exitCode, commits } = await box.lapping(['verify', '--pre-push'], { stdin: 'pipe', input });
    expect([exitCode, commits[0].how]).toEqual([0, 'exact']);
  });
});

describe('no receipt comes from', () => {
  test('a review, a dry run, a run with findings, or one with receipts turned off', async () => {
    const box = committed({ byRound: true, ...fixing({ decline: 'No' }) });
    expect((await box.lapping(GOAL)).verdict).toBe('findings');
    box.agents({ two: {} });
    expect((await box.lapping(['review', ...GOAL])).verdict).toBe('pass');
    expect((await box.lapping([...GOAL, '--dry-run'])).exitCode).toBe(0);
    box.agents({ two: {} }, { receipts: false });
    expect((await finish(box)).receipts).toBeUndefined();
    expect(hasNotes(box)).toBe(false);
  });

  test('a pass that a later decision has taken away', async () => {
    const box = committed({ ...fixing({ decline: 'No' }), verdicts: { bug: { scope: 'out-of-scope' } } });
    await finish(box);
    expect(hasNotes(box)).toBe(true);
    box.agents({ one: fixing({ decline: 'No' }) });
    expect((await box.lapping(['resume', '--decide', 'F1=reopen'])).verdict).toBe('findings');
    expect(hasNotes(box)).toBe(false);
  });
});

describe('a note', () => {
  test('holds no secret and no folder of this machine, and is small however large the change', async () => {
    const box = onBranch();
    const many = Array.from({ length: 300 }, (_, index) => [`${'long/'.repeat(50)}${index}.md`, 'text\n']);
    box.commit({ ...Object.fromEntries(many), 'main.txt': lines({ 1: 'new' }) }, 'Much');
    const items = Array.from({ length: 100 }, (_, index) => `- ${index} ${'word '.repeat(60)}`).join('\n');
    const goal = `Use ${FAKE_TOKEN} in ${box.root}/main.txt, ${box.home}/x and /Users/someone/y. ${'More. '.repeat(500)}`;
    box.write({ '../contract.md': `# Goal\n${goal}\n# Non-goals\n${items}\n` });
    expect((await box.lapping(['--contract', '../contract.md', '--exclude', '*.md'])).verdict).toBe('pass');
    const note = box.git('notes', `--ref=${NOTES}`, 'show');
    expect(JSON.parse(note).contract.terms.goal).toMatch(/^Use \[secret\] in main.txt, ~\/x and \(path\) More/);
    expect(JSON.parse(note).unreviewed[0].count).toBe(300);
    expect(note).not.toContain(box.directory);
    expect(note.length).toBeLessThan(6000);
  });

  test('leaves out a contract that git ignores', async () => {
    const box = uncommitted({}, { files: { '.gitignore': 'contract.md\n' } });
    box.write({ 'contract.md': '# Goal\nPlease BIG-CUSTOMER\n' });
    await box.lapping(['--contract', 'contract.md', '-m', 'Halve']);
    expect(receiptsOn(box)[0].contract).toEqual({ source: 'file', terms: null });
  });

  test.each([
    ['in an ignored link to a folder', 'ln -s ../vault linked && echo linked >> .git/info/exclude', 'linked/c.md'],
    ['behind a link to an ignored file', 'mv ../vault notes && ln -s notes/c.md c.md', 'c.md'],
    ['behind a link to a private file', 'mv ../vault plans && ln -s plans/c.md c.md', 'c.md'],
    [
      'ignored in another worktree',
      'git worktree add -q ../other && mv ../vault ../other/notes',
      '../other/notes/c.md',
    ],
    [
      'private in another worktree',
      'git worktree add -q ../other && mv ../vault ../other/plans',
      '../other/plans/c.md',
    ],
  ])('leaves out a contract that is %s, also when it is handed down', async (_, setUp, file) => {
    const box = uncommitted({}, { files: { '.gitignore': 'notes/\n' }, settings: { private: ['plans/**'] } });
    box.write({ '../vault/c.md': '# Goal\nPlease BIG-CUSTOMER\n' });
    execFileSync('sh', ['-c', setUp], { cwd: box.root, env: box.env });
    await box.lapping(['--contract', file, '-m', 'Halve', '--', 'half.js']);
    expect(receiptsOn(box)[0].contract).toEqual({ source: 'file', terms: null });
    box.git('reset', '--quiet', 'HEAD~');
    await box.lapping(['-m', 'Halve again', '--', 'half.js']);
    expect(receiptsOn(box)[0].contract).toEqual({ source: 'earlier-run', terms: null });
  });

  test.each([
    ['ignored', { files: { '.gitignore': 'contract.md\n' } }, null],
    ['private', { settings: { private: ['contract.md'] } }, null],
    ['neither', {}, { goal: 'Please BIG-CUSTOMER' }],
  ])("treats a contract that is handed down from run to run as its file's: %s", async (_, options, terms) => {
    const box = uncommitted({}, options);
    box.write({ 'contract.md': '# Goal\nPlease BIG-CUSTOMER\n' });
    await box.lapping(['review', '--contract', 'contract.md']);
    await box.lapping(['review']);
    await box.lapping(['-m', 'Halve']);
    expect(receiptsOn(box)[0].contract).toMatchObject({ source: 'earlier-run', terms });
  });

  test('keeps the latest twenty receipts, reviews before the rest, and whatever else it holds', async () => {
    const box = committed();
    await finish(box);
    const [receipt] = receiptsOn(box);
    const older = Array.from({ length: 20 }, (_, index) => ({
      ...receipt,
      run: `run-${index}`,
      startedAt: `${2000 + index}-01-01T00:00:00.000Z`,
      reviewedBy: index === 10 ? 'rules' : 'model',
    }));
    box.write({ '../note': [{ formatVersion: 2 }, ...older].map((line) => JSON.stringify(line)).join('\n') });
    box.git('notes', `--ref=${NOTES}`, 'add', '--force', '--file=../note');
    const { run } = await finish(box);
    const kept = older.map((each) => each.run).filter((each) => each !== 'run-10');
    expect(receiptsOn(box).map((each) => each.run)).toEqual([undefined, ...kept, run]);
  });

  test.each([
    ['a locked ref', (box) => box.write({ [`.git/${NOTES}.lock`]: '' }), 'lapping.lock'],
    [
      'a missing identity',
      (box) => box.write({ [join(box.home, '.gitconfig')]: '[user]\nuseConfigOnly = true\n' }),
      'user.email',
    ],
  ])('that %s keeps from being written is said, and `resume` writes it', async (_, obstruct, cause) => {
    const box = committed();
    const settings = box.read(join(box.home, '.gitconfig'));
    obstruct(box);
    const { notes, exitCode } = await finish(box);
    expect([exitCode, notes]).toEqual([0, [expect.stringMatching(`could not be written.*${cause}.*lapping resume`)]]);
    expect(await coverage(box)).toEqual([10, 'no-receipt']);

    rmSync(box.path(`.git/${NOTES}.lock`), { force: true });
    box.write({ [join(box.home, '.gitconfig')]: settings });
    expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', notes: [] });
    expect([await coverage(box), box.calls().length]).toEqual([[0, 'exact'], 1]);
  });
});

describe('undo', () => {
  test("takes back its run's receipts and keeps the others, and a redo brings them back", async () => {
    const box = committed();
    const before = box.state();
    const first = await finish(box);
    const second = await finish(box);
    expect(await box.lapping(['undo', first.run])).toMatchObject({ outcome: 'undone', receipts: 1 });
    expect(receiptsOn(box).map(({ run }) => run)).toEqual([second.run]);
    await box.lapping(['undo', second.run]);
    expect(await coverage(box)).toEqual([10, 'no-receipt']);
    box.collectGarbage();
    expect(await box.lapping(['undo'])).toMatchObject({ outcome: 'redone', receipts: 1 });
    expect(await coverage(box)).toEqual([0, 'exact']);
    expect({ ...box.state(), refs: box.git('for-each-ref', 'refs/heads') }).toEqual(before);
  });

  test('is not held up by notes that git cannot read', async () => {
    const box = uncommitted(fixing());
    box.git('update-ref', NOTES, box.git('rev-parse', 'HEAD:half.js'));
    const before = box.state();
    expect((await finish(box)).receipts.failure).toContain('could not be written');
    expect((await box.lapping(['undo'])).outcome).toBe('undone');
    expect(box.state()).toEqual(before);
  });

  test('that meets a locked ref says so, and is completed by the next', async () => {
    const box = uncommitted(fixing());
    const before = box.state();
    await box.lapping(RUN);
    box.write({ [`.git/${NOTES}.lock`]: '' });
    expect((await box.lapping(['undo'])).error.message).toMatch(/not completed.*lapping\.lock/);
    rmSync(box.path(`.git/${NOTES}.lock`));
    expect((await box.lapping(['undo'])).outcome).toBe('undone');
    expect(box.state()).toEqual(before);
  });
});

test('receipts take as many git processes for thirty commits as for three', async () => {
  const cost = async (commits) => {
    const box = onBranch();
    for (let number = 1; number <= commits; number++) box.commit({ 'main.txt': lines({ [number]: 'new' }) }, 'Edit');
    rmSync(join(box.bin, 'git'));
    const script = `#!/bin/sh\necho >> ${box.path('../started')}\nexec ${findProgram('git')} "$@"\n`;
    box.write({ [join(box.bin, 'git')]: script }, 0o755);
    const started = async (receipts) => {
      box.agents({ one: {} }, { receipts }).write({ '../started': '' });
      await finish(box, '--no-cache');
      return box.read('../started').length;
    };
    await started(true);
    return (await started(true)) - (await started(false));
  };
  const few = await cost(3);
  expect(few).toBeLessThanOrEqual(10);
  expect(await cost(30)).toBe(few);
});
