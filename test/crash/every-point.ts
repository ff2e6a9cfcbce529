import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { processesMentioning } from '../../src/process/process-table.ts';
import { receiptsOn } from '../receipts/support.ts';
import { killAt, listPoints } from '../support/kill.ts';
import { finding, GOAL, numberedLines, Scenario } from '../support/scenario.ts';

const CHECK_OUTPUT = { except: ['junit.xml'] };
const lines = (changes) => numberedLines(12, changes);

// The first fix edits, creates and deletes, and turns the check red. It is rolled back, and the second is committed.
const SCRIPT = {
  byRound: true,
  review: [{ findings: [finding('bug', { file: 'main.txt', line: 2 })] }],
  message: [{ answer: { subject: 'Change the main file' } }],
  fixes: {
    bug: { replace: [['main.txt', 'bug', 'broken']], write: { 'test/new/case.txt': 'new\n', 'test/old.txt': null } },
    'bug (again)': { replace: [['main.txt', 'bug', 'mended']] },
  },
};

// It sets the unstaged edits aside as hook managers do. A file named for a moment makes it kill there.
const KILL = (moment) =>
  `if rm ../${moment}-lapping 2> /dev/null; then kill -9 "$(cat ../pid)"; echo still here; fi; if rm ../${moment}-everything 2> /dev/null; then kill -9 0; fi`;
const PRE_COMMIT = `cp other.txt ../aside; git checkout --quiet -- other.txt; ${KILL('pre-commit')}; cp ../aside other.txt`;
const CHECK = `echo report > junit.xml; if rm ../check-lapping 2> /dev/null; then kill -9 "$(cat ../pid)"; fi; case "$(cat main.txt)" in *broken*) exit 1 ;; esac`;
const KILLED_BY_OTHERS = ['check-lapping', 'pre-commit-lapping', 'pre-commit-everything', 'post-commit-everything'];

function create(mode, onFinished?) {
  const files = { 'main.txt': lines(), 'other.txt': 'other\n', 'test/old.txt': 'old\n' };
  const box = new Scenario(files, [], onFinished).agents({ one: SCRIPT }, { checks: [CHECK] });
  box.git('switch', '--quiet', '--create', 'feature');
  box.write({ 'main.txt': lines({ 2: 'bug' }), 'added.txt': 'added\r\n' });
  box.git('add', 'main.txt');
  box.write({ 'main.txt': lines({ 2: 'bug', 11: 'not staged' }) });
  if (mode === 'post-commit') box.commit({}, 'Change the main file');
  box.write({ 'other.txt': 'work that is not part of the change\n' });
  box.hook('pre-commit', PRE_COMMIT);
  box.hook('post-commit', KILL('post-commit'));
  return box;
}

const ARGS = [...GOAL, '--exclude', 'other.txt'];

async function kill(box, point) {
  if (!KILLED_BY_OTHERS.includes(point)) return killAt(box, point, ARGS);
  box.write({ [`../${point}`]: '' });
  const running = box.spawn(ARGS, { detached: true });
  box.write({ '../pid': String(running.pid) });
  expect((await running).signal).toBe('SIGKILL');
}

/** What a finished run leaves, apart from the ids of its commits. */
function outcomeOf(box, report) {
  const { files, index } = box.state(CHECK_OUTPUT);
  return {
    verdict: report.verdict,
    mode: report.mode,
    findings: report.findings.map(({ claim, outcome }) => [claim, outcome]),
    commits: report.commits.length,
    history: box.git('log', '--format=%T %B'),
    covered: report.receipts.commits.map((id) => receiptsOn(box, id).map(({ tree, range }) => [tree, range.later])),
    calls: box.calls().map(({ role, round }) => `${role} ${round}`),
    files,
    index,
  };
}

/** The same repository at another path, to take a second way on from one kill. */
export async function twinOf(box) {
  await vi.waitFor(() => expect(processesMentioning(box.path('.git'))).toEqual([]), 30_000);
  execFileSync('cp', ['-a', box.root, `${box.root}-twin`]);
  return Object.assign(Object.create(box), { root: `${box.root}-twin` });
}

export async function killAtEveryPoint(mode) {
  const undisturbed = create(mode, afterAll);
  const { report, points } = await listPoints(undisturbed, ARGS);
  const expected = outcomeOf(undisturbed, report);
  const undoPoints = (await listPoints(undisturbed, ['undo'])).points;

  test(`${mode}: the undisturbed run lands, rolls back and commits`, () => {
    expect(expected).toMatchObject({ verdict: 'pass', mode, commits: 1, findings: [['bug', 'fixed']] });
    expect(expected.files['main.txt']).toContain(lines({ 2: 'mended', 11: 'not staged' }));
    const wanted = ['red-checks-judged #1', 'rename main.txt #2', 'link test/old.txt #1', 'link .git/index.lock #1'];
    expect(points).toEqual(expect.arrayContaining([...wanted, 'start git commit #1', 'end git update-ref #1']));
    expect(undoPoints).toEqual(expect.arrayContaining(['end git update-ref #1', 'rename .git/index #1']));
  });

  const torn = ['reviewed #1', 'landing-intended #1', 'landed #1', 'committed #1'].map((point) => `torn ${point}`);
  const cases = [...points, ...torn, ...KILLED_BY_OTHERS].map((point, index) => [point, index % 3 === 0]);

  test.each(cases)(`${mode}: killed at %s`, async (point, isTemporaryWiped) => {
    const box = create(mode);
    const before = box.state(CHECK_OUTPUT);
    await kill(box, point);

    // Where git goes on by itself, `resume` is to meet it still running.
    if (point !== 'start git commit #1') {
      const twin = await twinOf(box);
      expect((await twin.lapping(['undo'])).exitCode).toBe(0);
      expect(twin.state(CHECK_OUTPUT)).toEqual(before);
    }

    if (isTemporaryWiped) for (const name of readdirSync(box.tmp)) rmSync(join(box.tmp, name), { recursive: true });
    const resumed = await box.lapping([point === 'run-stopped #1' ? 'show' : 'resume']);
    expect(outcomeOf(box, resumed)).toEqual(expected);
    expect((await box.lapping(['undo'])).outcome).toBe('undone');
    expect(box.state(CHECK_OUTPUT)).toEqual(before);
  });

  test(`${mode}: killed at each point of an undo, which is then run again and undone`, {
    timeout: 600_000,
  }, async () => {
    const finished = create(mode);
    const before = finished.state(CHECK_OUTPUT);
    await finished.lapping(ARGS);
    const after = finished.state(CHECK_OUTPUT);
    for (const point of undoPoints) {
      const box = await twinOf(finished);
      await killAt(box, point, ['undo']);
      if (point !== 'undone #1') expect((await box.lapping(['undo'])).outcome, point).toBe('undone');
      expect(box.state(CHECK_OUTPUT), point).toEqual(before);
      expect((await box.lapping(['undo'])).outcome, point).toBe('redone');
      expect(box.state(CHECK_OUTPUT), point).toEqual(after);
      rmSync(box.root, { recursive: true });
    }
  });
}
