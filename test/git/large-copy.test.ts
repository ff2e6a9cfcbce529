import { mkdirSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { Copy } from '../../src/git/copy.ts';
import { Watermark } from '../../src/git/copy-watermark.ts';
import { openRepository } from '../../src/git/repository.ts';
import { TreeStore } from '../../src/git/tree-store.ts';
import { BEFORE, BUGGY, FIXED, fixing, GOAL, RUN, Scenario } from '../support/scenario.ts';

const MANY = Object.fromEntries(
  Array.from({ length: 2100 }, (_, index) => [`many/${index % 50}/${index}.txt`, 'same\n']),
);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  vi.useRealTimers();
});

function large(scripts) {
  const box = new Scenario({ 'half.js': BEFORE, ...MANY }).agents(scripts);
  box.write({ 'half.js': BUGGY });
  return box;
}

test('a change to a large copy is seen however it is made, also by the second of two reviewers', async () => {
  const changes = [
    `node -e 'const f = "many/7/7.txt", { atime, mtime } = fs.statSync(f); fs.writeFileSync(f, "SAME\\n"); fs.utimesSync(f, atime, mtime)'`,
    'rm many/7/7.txt',
    'echo new > many/7/new.txt',
    'mv many/7 many/seven',
    'chmod +x half.js',
    'mkdir many/7/.git',
    'echo SAME > many/7/7.txt; sleep 0.1; touch ../watermark; sleep 0.1; touch ../watermark-probe',
  ];
  const box = large({ one: {}, two: { review: changes.map((sh) => ({ sh })) } });
  for (const change of changes) {
    const { stages } = await box.lapping(['review', ...GOAL, '--no-cache']);
    expect(
      stages.slice(1).map(({ status }) => status),
      change,
    ).toEqual(['clean', 'mutated']);
  }
});

test('a large copy that is only touched is unchanged, and a fix in it lands', async () => {
  const box = large({ one: { review: [{ sh: 'touch many/7/7.txt' }] }, two: fixing() });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', calls: 5 });
  expect(box.read('half.js')).toBe(FIXED);
});

test('a large copy counts as intact only just after a look, and the next look sees what changed in between', async () => {
  const box = large({});
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  const store = new TreeStore(await openRepository(box.root), `${box.tmp}/store`);
  const copy = new Copy(`${box.tmp}/copy`, store);
  await copy.give(await store.treeOf(box.head()), () => false);
  await copy.measure();
  expect(copy.wasJustIntact).toBe(true);
  vi.advanceTimersByTime(500);
  expect(copy.wasJustIntact).toBe(false);
  await copy.measure();
  writeFileSync(`${copy.directory}/many/7/7.txt`, 'SAME\n');
  expect((await copy.measure()).changes).toMatchObject([{ path: 'many/7/7.txt' }]);
  expect(copy.wasJustIntact).toBe(false);
});

test('an edit to a large tree during any call pauses the run before the next call or the commit', async () => {
  const edit = { review: [{ sh: 'echo typed >> "$HOME/../repo/many/7/7.txt"' }] };
  for (const [scripts, calls] of [
    [{ one: edit, two: {} }, 1],
    [{ one: {}, two: edit }, 2],
  ]) {
    const box = large(scripts);
    const head = box.head();
    expect(await box.lapping(RUN)).toMatchObject({ verdict: 'paused', calls });
    expect(box.head()).toBe(head);
  }
});

test('a large copy holds the tree exactly, less what is withheld', async () => {
  const compare = { sh: 'git diff --no-index --name-status . "$HOME/../repo" > "$HOME/differences" || true' };
  const box = large({ one: { review: [compare] }, two: {} });
  const differences = () =>
    box
      .read('../home/differences')
      .split('\n')
      .filter((row) => row && !row.includes('/repo/.git/'));
  box.write({ 'many/a b/ä [1].txt': 'odd\n', '.claude/settings.json': '{}', 'many/3/3.txt': null });
  box.write({ 'run.sh': '#!/bin/sh\n' }, 0o755);
  await box.lapping([...RUN, '--no-commit']);
  expect(differences()).toEqual([expect.stringMatching(/^A\t.*\.claude\/settings.json$/)]);
});

test('a large tree that is listed by its difference from another is listed as git would', async () => {
  const box = large({});
  const trees = [{}, { 'many/1/1.txt': 'edited\n', 'many/2/2.txt': null }, { 'many/1/0-new.txt': 'new\n' }].map(
    (files) => box.git('rev-parse', `${box.commit(files, 'Change some')}^{tree}`),
  );
  for (const [variable, value] of Object.entries(box.env)) vi.stubEnv(variable, value);
  const repository = await openRepository(box.root);
  const store = new TreeStore(repository, `${box.tmp}/shared`);
  for (const tree of trees)
    expect([...(await store.entries(tree))]).toEqual([
      ...(await new TreeStore(repository, `${box.tmp}/${tree}`).entries(tree)),
    ]);
});

test.each([
  ['small', {}],
  ['large', MANY],
])('a private file whose name is not UTF-8 stays out of a %s copy, and a fix still lands', async (_, files) => {
  const review = [{ ...fixing().review[0], sh: 'cat secrets/* > "$HOME/seen" || true' }];
  const box = new Scenario({ 'half.js': BEFORE, ...files }).agents(
    { one: { ...fixing(), review } },
    { private: ['secrets/**'] },
  );
  mkdirSync(box.path('secrets'));
  writeFileSync(Buffer.from(box.path('secrets/caf\xe9.txt'), 'latin1'), 'for no model\n');
  box.commit({}, 'Add a private file');
  box.write({ 'half.js': BUGGY });
  expect(await box.lapping(RUN)).toMatchObject({ verdict: 'pass', findings: [{ outcome: 'fixed' }] });
  expect(box.read('../home/seen')).toBe('');
});

test('a watermark vouches for nothing once the clock has been set back', async () => {
  const box = new Scenario({ 'half.js': BEFORE });
  const watermark = await Watermark.set(box.root);
  expect(await watermark.isUntouched()).toBe(true);
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 60_000);
  expect(await watermark.isUntouched()).toBe(false);
});
