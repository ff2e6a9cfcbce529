import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { BAD, BLOCKED, CHECK, GOOD, GREETING, PLAN } from '../build/support.ts';
import { killAt, listPoints } from '../support/kill.ts';
import { BEFORE, Scenario } from '../support/scenario.ts';
import { twinOf } from './every-point.ts';

// Step 1 goes on a branch, is sent back once and is merged. Step 2 is refused once.
const [FIRST, SECOND] = ['Halve the refund', 'Add a greeting'];
const SCRIPTS = {
  maker: { steps: { [FIRST]: { build: [BAD, GOOD] }, [SECOND]: { build: [GREETING] } } },
  spare: {},
  judge: { steps: { [FIRST]: { grade: [BLOCKED] }, [SECOND]: { grade: [{ answer: { refused: 'no' } }] } } },
};

function create(onFinished?) {
  const files = { 'half.js': BEFORE, 'other.txt': 'other\n', 'PLAN.md': `- [ ] ${FIRST}\n- [ ] ${SECOND}\n` };
  const box = new Scenario(files, [], onFinished).agents(SCRIPTS, {
    builder: 'maker',
    checks: [CHECK],
    build: { merge: true },
  });
  box.write({ 'other.txt': "the owner's own work\n" });
  return box;
}

/** What a finished build leaves, apart from what names a commit or a day. */
function outcomeOf(box, report) {
  const { files } = box.state({ except: report.build.steps.map(({ review }) => review) });
  return {
    verdict: report.verdict,
    rounds: report.build.steps.map(({ rounds }) => rounds.map(({ status }) => status)),
    history: box.git('log', '--format=%D %B'),
    calls: box.calls().map(({ agent, role, round }) => `${agent} ${role} ${round}`),
    reviews: Object.keys(box.filesUnder('docs/reviews')).map((name) => name.slice('2000-01-01-'.length)),
    status: box.status(),
    files,
  };
}

const undisturbed = create(afterAll);
const { report, points } = await listPoints(undisturbed, PLAN);
const expected = outcomeOf(undisturbed, report);

// The engine's own points are all taken in the other files. Here each kind is taken at its first two turns and its last.
const chosen = points.filter((point) => {
  const [kind, turn] = point.split(' #');
  return Number(turn) <= 2 || points.findLast((other) => other.startsWith(`${kind} #`)) === point;
});

test('the undisturbed build branches, revises, merges and switches its reviewer', () => {
  expect(expected).toMatchObject({ verdict: 'pass', status: ' M other.txt' });
  const wanted = [
    'switch-intended #2',
    'end git update-ref #2',
    'end git symbolic-ref #2',
    'grade-refused #1',
    'rename PLAN.md #1',
  ];
  expect(chosen).toEqual(expect.arrayContaining(wanted));
});

test.each(chosen.map((point, index) => [point, index % 3 === 0]))(
  'build: killed at %s',
  async (point, isTemporaryWiped) => {
    const box = create();
    const before = box.state();
    await killAt(box, point, PLAN);

    // Where git goes on by itself, `resume` is to meet it still running.
    if (!point.startsWith('start git commit')) {
      const twin = await twinOf(box);
      expect((await twin.lapping(['undo'])).exitCode).toBe(0);
      expect(twin.state()).toEqual(before);
    }

    if (isTemporaryWiped) for (const name of readdirSync(box.tmp)) rmSync(join(box.tmp, name), { recursive: true });
    const resumed = await box.lapping([point === 'run-stopped #1' ? 'show' : 'resume']);
    expect(outcomeOf(box, resumed)).toEqual(expected);
    expect((await box.lapping(['undo'])).outcome).toBe('undone');
    expect(box.state()).toEqual(before);
  },
);
