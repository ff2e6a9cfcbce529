import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { holdUp, killAt } from '../support/kill.ts';
import { finding, numberedLines, RUN, Scenario } from '../support/scenario.ts';

const SAVE_AT = fileURLToPath(new URL('save-at.mjs', import.meta.url));
const lines = (changes) => numberedLines(20, changes);
const BREAKS_CHECK = 'case "$(cat main.txt)" in *broken*) exit 1 ;; esac';

function create(fix, settings = {}, script = {}) {
  const box = new Scenario({ 'main.txt': lines(), 'test/old.txt': 'old\n', 'test/second.txt': lines() });
  const review = [{ findings: [finding('bug', { file: 'main.txt', line: 2 })] }];
  const again = { replace: [['main.txt', 'bug', 'mended']] };
  box.agents({ one: { review, fixes: { bug: fix, 'bug (again)': again }, ...script } }, settings);
  box.write({ 'main.txt': lines({ 2: 'bug' }) });
  return box;
}

const wideFix = (word) => ({
  replace: [['main.txt', 'bug', word]],
  write: { 'test/new.txt': 'new\n', 'test/old.txt': null },
});

/** Resumes to the end, and checks that the edit is committed only once a reviewer has been shown it. */
async function expectReviewedThenCommitted(box, path) {
  expect((await box.lapping(['resume'])).verdict).toBe('pass');
  expect(box.git('show', `HEAD:${path}`)).toContain('typed');
  expect(box.calls('review').at(-1).diff).toContain('+typed');
}

// A landing's calls: 1 sets test/old.txt aside, 2 and 3 hold and replace main.txt, 4 makes test/new.txt.
// A rollback's follow from 5 on, the other way round.
test.each([
  ['a file that is being deleted', 1, 'test/old.txt', 'typed\n', true],
  ['a file that is about to be replaced', 2, 'main.txt', lines({ 2: 'bug', 18: 'typed' }), true],
  ['a file in the instant that it is replaced', 3, 'main.txt', lines({ 2: 'bug', 18: 'typed' }), false],
  ['a file in the instant that it is made', 4, 'test/new.txt', 'typed\n', true],
  ['a file in the instant that it is rolled back', 8, 'main.txt', lines({ 2: 'broken', 18: 'typed' }), false],
])('a save into %s is not overwritten', async (_, nth, path, text, isAtomic) => {
  const box = create(wideFix('broken'), { checks: [BREAKS_CHECK] });
  const report = await box.lapping(RUN, {
    preload: SAVE_AT,
    env: { SAVE: JSON.stringify({ nth, path, text, isAtomic }) },
  });
  expect(report).toMatchObject({ verdict: 'paused', commits: [], stopped: { message: expect.stringContaining(path) } });
  const isRollback = nth > 4;
  const others = isRollback
    ? { 'main.txt': lines({ 2: 'broken' }), 'test/new.txt': 'new\n' }
    : { 'main.txt': lines({ 2: 'bug' }), 'test/old.txt': 'old\n' };
  const files = Object.entries(box.state().files).map(([name, content]) => [name, content.slice('644 '.length)]);
  expect(Object.fromEntries(files)).toEqual({ ...others, 'test/second.txt': lines(), [path]: text });
  await box.lapping(['resume']);
  expect(box.read(path)).toContain('typed');
});

test.each([
  ['a green check', 'mended', 'true'],
  ['a red check', 'broken', 'true'],
  ['the check on the rolled-back tree', 'broken', 'case "$(cat main.txt)" in *bug*) true ;; *) false ;; esac'],
])('an edit during %s pauses the run, stays, and is reviewed before it is committed', async (_, word, when) => {
  const fix = { replace: [['main.txt', 'bug', word]] };
  const type = `if ${when} && mkdir ../once 2> /dev/null; then sed -i 's/line 18/typed/' main.txt; fi`;
  const box = create(fix, { checks: [`${type}; ${BREAKS_CHECK}`] });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'paused', commits: [] });
  await expectReviewedThenCommitted(box, 'main.txt');
  expect(box.read('main.txt')).toBe(lines({ 2: 'mended', 18: 'typed' }));
});

test('an edit while a commit hook runs stays on disk and out of the commit, and the report says so', async () => {
  const box = create({ replace: [['main.txt', 'bug', 'mended']] });
  const hold = holdUp(box);
  box.hook('pre-commit', hold.sh);
  const running = box.lapping(RUN);
  await hold.reached();
  box.write({ 'main.txt': lines({ 2: 'mended', 18: 'typed' }) });
  hold.release();
  const report = await running;
  expect(report).toMatchObject({ verdict: 'pass', unreviewed: [] });
  expect(report.notes.join()).toContain('main.txt changed while the commit was being made');
  expect([`${box.git('show', 'HEAD:main.txt')}\n`, box.status()]).toEqual([lines({ 2: 'mended' }), ' M main.txt']);
});

test('what a hook adds to a commit is shown in the report, in every format', async () => {
  const box = create({ replace: [['main.txt', 'bug', 'mended']] });
  box.hook('pre-commit', 'echo "from the hook" >> main.txt; git add main.txt');
  expect((await box.lapping(RUN)).unreviewed).toEqual([
    { commit: box.head(), paths: ['main.txt'], patch: expect.stringContaining('+from the hook') },
  ]);
  for (const format of ['text', 'markdown'])
    expect((await box.spawn(['show', '--format', format])).stdout).toMatch(
      /Committed unreviewed[\s\S]*\+from the hook/,
    );
});

test('an edit between a kill halfway through a landing and the next run is merged with the rest of the fix', async () => {
  const box = create({
    replace: [
      ['main.txt', 'bug', 'mended'],
      ['test/second.txt', 'line 2\n', 'covered\n'],
    ],
  });
  await killAt(box, 'rename main.txt #1', RUN);
  box.write({ 'main.txt': lines({ 2: 'mended', 18: 'typed' }), 'test/second.txt': lines({ 18: 'typed' }) });
  await expectReviewedThenCommitted(box, 'test/second.txt');
  expect([box.read('main.txt'), box.read('test/second.txt'), box.status()]).toEqual([
    lines({ 2: 'mended', 18: 'typed' }),
    lines({ 2: 'covered', 18: 'typed' }),
    '',
  ]);
});

test('work begun after a kill that followed the final commit is not swept into that run', async () => {
  const box = create({ replace: [['main.txt', 'bug', 'mended']] });
  await killAt(box, 'committed #1', RUN);
  box.write({ 'next.txt': 'another change\n' });
  expect(await box.lapping(['resume'])).toMatchObject({ verdict: 'pass', commits: [box.head()] });
  expect(box.status()).toBe('?? next.txt');
});
